// The least that a server needs, and ways to give it no more.
import { type ReactNode, useState } from 'react';
import {
  type AuditReport,
  CALLS_REPEAT,
  describeLeast,
  type LeastOutcome,
  type Sdk,
  SDKS,
} from '../../shared/audit.ts';
import { plural } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { showView } from '../environment/environment-store.ts';
import { LeastEnvironmentDialog } from '../options/LeastEnvironmentDialog.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { startAudit } from './audit-store.ts';
import { ConfineTo } from './ConfineTo.tsx';
import { Signed } from './Sign.tsx';

interface Props {
  server: ServerState;
  report: AuditReport;
  outOfDate: boolean;
}

function Found({ server, outOfDate, least }: Props & { least: Extract<LeastOutcome, { state: 'found' }> }): ReactNode {
  const serverId = server.profile.id;
  const [copied, setCopied] = useState<Sdk>();
  const [applying, setApplying] = useState(false);
  return (
    <>
      <p className="wrapped">
        <code>
          <SafeText text={least.names.join(', ') || 'No variable at all'} />
        </code>{' '}
        <span className="dim">Found in {plural(least.launches, 'start')}.</span>
      </p>
      <p className="dim wrapped">
        <SafeText text={describeLeast(least)} />
      </p>
      <div className="row wraps">
        <button type="button" disabled={outOfDate} onClick={() => setApplying(true)}>
          Give it only this
        </button>
        {(Object.keys(SDKS) as Sdk[]).map((sdk) => (
          <button
            key={sdk}
            type="button"
            onClick={() => void act('copyText', { text: least.snippets[sdk] }).then(() => setCopied(sdk))}
          >
            Copy for {SDKS[sdk]}
          </button>
        ))}
        <span className="dim" role="status">
          {copied && `Copied as options for the ${SDKS[copied]} SDK.`}
        </span>
      </div>
      {applying && (
        <LeastEnvironmentDialog
          serverId={serverId}
          onClose={() => setApplying(false)}
          onApplied={() => showView(serverId, 'variables')}
        />
      )}
    </>
  );
}

export function Least(props: Props): ReactNode {
  const { server, report } = props;
  const { least } = report;
  return (
    <div className="scrolls stack audit-least" tabIndex={0}>
      <section className="stack" aria-label="Least environment">
        <h3>Variables</h3>
        {least?.state === 'found' ? (
          <Found {...props} least={least} />
        ) : (
          <>
            {least && (
              <p className="wrapped">
                <Signed sign="warning">
                  <SafeText text={least.reason} />
                </Signed>
              </p>
            )}
            <div className="row wraps">
              <button
                type="button"
                disabled={server.activity !== undefined}
                onClick={() => void startAudit(server, true)}
              >
                Find the least environment
              </button>
              <span className="dim">{CALLS_REPEAT}</span>
            </div>
          </>
        )}
      </section>
      <ConfineTo {...props} />
    </div>
  );
}
