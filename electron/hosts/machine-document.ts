import { describeContainer, describeReceived, findingsOf, hostName, type MachineReport } from '../../shared/configs.ts';
import { plural } from '../../shared/format.ts';
import { failingFindings, type ReportDocument, type Section } from '../../shared/reports.ts';
import { MACHINE_RULES } from './machine-audit.ts';

export function machineDocument(report: MachineReport): ReportDocument {
  const { servers, findings } = report;
  const failing = failingFindings(report).length;
  const notes = findings.filter(({ level }) => level === 'note').length;
  // The table of servers says all there is to say of inherited secrets.
  const detailed = findings.filter(({ rule }) => rule !== 'exposed');
  const sections: Section[] = [
    {
      title: 'Configured servers',
      lines: servers.length > 0 ? [] : ['None was found.'],
      columns: ['Host', 'Server', 'Findings', 'Your secrets that it would receive'],
      rows: servers.map((server) => [
        hostName(server.host),
        `${server.name}${server.disabled ? ' (off)' : ''}`,
        findingsOf(server)
          .map(({ label }) => label)
          .join('; ') || 'none',
        [describeReceived(server), describeContainer(server)].filter(Boolean).join('. '),
      ]),
    },
    ...[...new Set(detailed.map(({ file }) => file ?? ''))].map((title) => ({
      title,
      rows: detailed
        .filter(({ file }) => file === title)
        .map(({ level, known, rule, line, message }) => [
          known ? 'known' : level,
          rule,
          line ? `line ${line}` : '',
          message,
        ]),
    })),
  ];
  return {
    title: 'Audit of configured servers',
    verdict: `${plural(servers.length, 'server')}, ${plural(failing, 'finding')} to attend to${notes > 0 ? `, and ${plural(notes, 'note')}` : ''}. Nothing was started.`,
    failed: failing > 0,
    sections,
    findings,
    rules: MACHINE_RULES,
    data: report,
  };
}
