import type { ReactNode } from 'react';
import { CHECK_RULES } from '../../shared/check-rules.ts';
import { type Probed, tallyOfProbes } from '../../shared/probes.ts';
import type { ServerState } from '../../shared/servers.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { OldNotice } from '../workbench/OldNotice.tsx';

const TONES = { passed: 'ok', failed: 'error', 'not applicable': 'dim', 'not run': 'warning' };

export function Probes({ probed: { probes, stamp }, server }: { probed: Probed; server: ServerState }): ReactNode {
  const failed = probes.some(({ outcome }) => outcome === 'failed');
  return (
    <section className="check" data-level={failed ? 'error' : undefined} aria-label="Probes">
      <OldNotice stamp={stamp} server={server} />
      <div className="row">
        <h2>Probes</h2>
        <span className="dim">{tallyOfProbes(probes)}</span>
      </div>
      <ul className="probes">
        {probes.map(({ rule, name, outcome, detail }) => (
          <li key={name} className="wrapped" title={CHECK_RULES[rule].says}>
            <span className={TONES[outcome]}>{outcome}</span>
            <span>
              <b>{name}.</b> <SafeText text={detail} />
              {outcome === 'failed' && <span className="dim"> {CHECK_RULES[rule].fix}</span>}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}
