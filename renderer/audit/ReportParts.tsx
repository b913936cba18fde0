// A report below its verdict: the picture, and the tabs with the details.
import { type ReactNode, useMemo } from 'react';
import type { AuditReport } from '../../shared/audit.ts';
import { caveatOnChanges } from '../../shared/audit-changes.ts';
import { withReadsFolded } from '../../shared/audit-folding.ts';
import { headlineFindings } from '../../shared/audit-verdict.ts';
import { failingFindings } from '../../shared/reports.ts';
import type { ServerState } from '../../shared/servers.ts';
import { type Choice, Tabs } from '../ui/choices.tsx';
import { Split } from '../ui/panes.tsx';
import { choose, type Part, useChoices } from './audit-store.ts';
import { Changes, listChanges } from './Changes.tsx';
import { Evidence, Limits } from './Evidence.tsx';
import { Findings, standsOut } from './Findings.tsx';
import { Least } from './Least.tsx';
import { Picture } from './Picture.tsx';
import { Files, Hosts, Programs, Tools } from './ReachTables.tsx';

function partsOf(report: AuditReport): Choice<Part>[] {
  const { coverage, tools, changes } = report;
  // A count of 0 would claim too much where nothing was watched.
  const counted = (label: string, items: { noise: boolean }[], watched: boolean): string => {
    const count = items.filter(({ noise }) => !noise).length;
    return watched || count > 0 ? `${label} ${count}` : label;
  };
  const changed = listChanges(changes).length;
  const parts: Choice<Part>[] = [
    { id: 'findings', label: `Findings ${failingFindings(report).length}` },
    { id: 'hosts', label: counted('Hosts', report.hosts, coverage.watched.network) },
    { id: 'files', label: counted('Files', report.files, coverage.watched.files) },
    { id: 'programs', label: counted('Programs', report.programs, coverage.watched.programs) },
    { id: 'tools', label: tools ? `Tools ${tools.names.length}` : 'Tools' },
    { id: 'least', label: 'Least it needs' },
    { id: 'changes', label: changed > 0 || (changes && !caveatOnChanges(report)) ? `Changes ${changed}` : 'Changes' },
  ];
  return coverage.confinement === 'remote' ? parts.filter(({ id }) => /findings|tools|changes/.test(id)) : parts;
}

interface Props {
  server: ServerState;
  report: AuditReport;
  hasBaseline: boolean;
  outOfDate: boolean;
}

export function ReportParts({ server, report: stored, hasBaseline, outOfDate }: Props): ReactNode {
  const report = useMemo(() => withReadsFolded(stored), [stored]);
  const serverId = server.profile.id;
  const { part, finding } = useChoices(serverId);
  const chosen =
    finding === null
      ? undefined
      : ([...report.findings, ...stored.findings].find(({ id }) => id === finding) ??
        headlineFindings(report)[0] ??
        report.findings.find(standsOut));
  const onChoose = (id: string | null): void => choose(serverId, { part: 'findings', finding: id });
  const hasPicture = report.coverage.secrets.length > 0 && (!report.problem || report.findings.some(standsOut));
  const about = { serverId, report };
  const views: Record<Part, ReactNode> = {
    findings: (
      <Split name="audit" sizes={['48%', undefined]}>
        <Findings {...about} chosen={chosen} onChoose={onChoose} />
        {chosen ? <Evidence {...about} finding={chosen} /> : <Limits report={report} />}
      </Split>
    ),
    hosts: <Hosts {...about} />,
    files: <Files {...about} />,
    programs: <Programs {...about} />,
    tools: <Tools {...about} onChoose={onChoose} />,
    least: <Least server={server} report={report} outOfDate={outOfDate} />,
    changes: <Changes {...about} hasBaseline={hasBaseline} />,
  };
  return (
    <>
      {hasPicture && (
        <Picture report={stored} chosen={part === 'findings' ? chosen?.id : undefined} onChoose={onChoose} />
      )}
      <div className="audit-parts ruled">
        <Tabs
          label="Report"
          choices={partsOf(report)}
          chosen={part}
          onChoose={(id) => choose(serverId, { part: id })}
        />
      </div>
      <div className="column grow audit-part">{views[part]}</div>
    </>
  );
}
