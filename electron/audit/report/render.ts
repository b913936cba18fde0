import { citingEntries, sectionsOf } from '../../../shared/audit-sections.ts';
import { type AuditReport, type ReportFormat, verdictOf } from '../../../shared/audit.ts';
import { oneLine, showControls, table } from '../../../shared/format.ts';
import { toHtml } from './html.ts';
import { toSarif } from './sarif.ts';

function toText(report: AuditReport): string {
  const sections = sectionsOf(report).map((section) => {
    const { title, lines = [], columns } = section;
    const rows = citingEntries(section);
    const grid =
      rows.length > 0 ? [table([...(columns ? [columns] : []), ...rows].map((row) => row.map(oneLine)))] : [];
    return `${title}\n${[...lines, ...grid].join('\n').replace(/^/gm, '  ')}`;
  });
  return showControls(`${sections.join('\n\n')}\n\n${verdictOf(report)}\n`);
}

const RENDERERS: Record<ReportFormat, (report: AuditReport) => string> = {
  text: toText,
  json: (report) => JSON.stringify(report, null, 2),
  sarif: toSarif,
  html: toHtml,
};

export function renderReport(report: AuditReport, format: ReportFormat): string {
  return RENDERERS[format](report);
}
