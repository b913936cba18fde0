import type { ReactNode } from 'react';
import type { AuditChanges, AuditReport } from '../../shared/audit.ts';
import { caveatOnChanges, conductChanges } from '../../shared/audit-changes.ts';
import { formatWhen } from '../ui/format-when.ts';
import { SectionView } from '../ui/SectionView.tsx';
import { act } from '../workbench/app-store.ts';

/** Each as what it is about, how it changed, and its name. */
export function listChanges(changes: AuditChanges | undefined): string[][] {
  if (!changes) return [];
  const reach = (['hosts', 'files', 'programs'] as const).flatMap((list) => [
    ...(changes[list]?.added ?? []).map((name) => [list.slice(0, -1), 'new', name]),
    ...(changes[list]?.removed ?? []).map((name) => [list.slice(0, -1), 'no longer used', name]),
  ]);
  const tools = changes.tools.map(({ name, kind, differences }) => [
    'tool',
    kind,
    differences.length > 0 ? `${name}: ${differences.map(({ path }) => path).join(', ')}` : name,
  ]);
  const program = changes.package
    ? [['package', 'changed', `${changes.package.before} → ${changes.package.after}`]]
    : [];
  return [...conductChanges(changes), ...program, ...reach, ...tools];
}

interface Props {
  serverId: string;
  report: AuditReport;
  hasBaseline: boolean;
}

export function Changes({ serverId, report, hasBaseline }: Props): ReactNode {
  const { changes } = report;
  const caveat = changes && caveatOnChanges(report);
  const rows = listChanges(changes);
  const when = changes?.since ? `, from ${formatWhen(changes.since)}` : '';
  const title = changes
    ? `Since ${hasBaseline ? 'the baseline' : 'the audit before'}${when}`
    : 'Nothing to compare with yet';
  const calm = changes
    ? 'No change was seen.'
    : 'The next audit will show here which findings, hosts, files, programs and tools have changed.';
  return (
    <div className="scrolls stack" role="region" aria-label="Changes" tabIndex={0}>
      <SectionView section={{ title, rows, lines: caveat ? [caveat] : rows.length > 0 ? [] : [calm] }} />
      <div className="row wraps">
        <button type="button" onClick={() => void act('chooseBaseline', { serverId })}>
          Compare with a baseline…
        </button>
        {hasBaseline && (
          <button type="button" onClick={() => void act('forgetBaseline', { serverId })}>
            Forget the baseline
          </button>
        )}
        <span className="dim">A baseline is a saved report. Only what it does not have counts as a finding.</span>
      </div>
    </div>
  );
}
