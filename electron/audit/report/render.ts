import { type AuditReport, type ReportFormat, verdictOf } from '../../../shared/audit.ts';
import { oneLine, showControls, table } from '../../../shared/format.ts';
import { toHtml } from './html.ts';
import { toSarif } from './sarif.ts';
import { sectionsOf } from './sections.ts';

function toText(report: AuditReport): string {
  const sections = sectionsOf(report).map(({ title, lines = [], columns, rows = [] }) => {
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
