import { oneLine, showControls, table } from '../../shared/format.ts';
import { citingEntries, type ReportDocument, type ReportFormat } from '../../shared/reports.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import { toHtml } from './html.ts';
import { toSarif } from './sarif.ts';

function toText(report: ReportDocument): string {
  const inOrder = report.sections.toSorted((a, b) => Number(a.closes ?? false) - Number(b.closes ?? false));
  const sections = inOrder.map((section) => {
    const { title, lines = [], columns } = section;
    const rows = citingEntries(section);
    const grid =
      rows.length > 0 ? [table([...(columns ? [columns] : []), ...rows].map((row) => row.map(oneLine)))] : [];
    return `${title}\n${[...lines, ...grid].join('\n').replace(/^/gm, '  ')}`;
  });
  return showControls(`${sections.join('\n\n')}\n\n${[report.scope, report.verdict].filter(Boolean).join('\n')}\n`);
}

/** For a report that is masked already. */
export const RENDERERS: Record<ReportFormat, (report: ReportDocument) => string> = {
  text: toText,
  json: (report) => JSON.stringify(report.data, null, 2),
  sarif: toSarif,
  html: toHtml,
};

/** A report is for passing on, so whatever looks like a credential in it is masked. */
export function renderDocument(report: ReportDocument, format: ReportFormat): string {
  const { rules, ruleHelp, ...found } = report;
  return RENDERERS[format]({ rules, ruleHelp, ...new OutboundMasker().maskData(found) });
}
