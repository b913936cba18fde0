import { citingEntries, type ReportDocument, type Section } from '../../shared/reports.ts';
import { escape } from './markup.ts';
import { toSvg } from './svg.ts';

export const EMBEDDED_REPORT = /<script type="application\/json" id="report">([^<]*)<\/script>/;

const STYLE = `
body { max-width: 60rem; margin: 2rem auto; padding: 0 1.5rem; color: #1b2029; background: #fff; font: 14px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 22px; overflow-wrap: anywhere; }
h2 { margin: 1.6em 0 0.4em; font-size: 15px; break-after: avoid; }
p { margin: 0.35em 0; white-space: pre-wrap; overflow-wrap: anywhere; }
table { width: 100%; border-collapse: collapse; }
tr { break-inside: avoid; }
th, td { padding: 4px 14px 4px 0; border-bottom: 1px solid #e1e4ea; text-align: left; vertical-align: top; }
td { min-width: 6.5em; overflow-wrap: anywhere; }
th { color: #5f6877; font-size: 12px; }
.verdict { margin-top: 0.8em; padding: 8px 12px; border: 1px solid; border-radius: 6px; font-weight: 600; }
.ok { color: #17794a; } .error { color: #c22f35; } .warning { color: #9a5b00; }
.fine { color: #17794a; } .idle { color: #5f6877; }
summary { margin: 0.3em 0; color: #5f6877; cursor: pointer; overflow-wrap: anywhere; }
pre { margin: 0.3em 0 0.8em; padding: 8px 12px; background: #f4f5f7; font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere; }
svg { width: 100%; margin-top: 1.2em; font: 12px ui-monospace, monospace; }
svg rect, svg path { fill: none; stroke: currentColor; stroke-width: 1.3; }
svg .warning path { stroke-dasharray: 6 3; }
svg text { fill: currentColor; }
svg .label { paint-order: stroke; stroke: #fff; stroke-width: 8; text-anchor: middle; font-size: 11px; }
.sign-off { display: flex; gap: 2rem; margin-top: 4rem; color: #5f6877; break-inside: avoid; }
.sign-off span { flex: 1; border-top: 1px solid; }
@media print { body { margin: 0; font-size: 10pt; } }
`;

function renderSection(section: Section): string {
  const { title, lines = [], columns, folded = [] } = section;
  const rows = citingEntries(section);
  const cell = (text: string): string =>
    `<td${text === 'error' || text === 'warning' ? ` class="${text}"` : ''}>${escape(text)}</td>`;
  const head = columns
    ? `<thead><tr>${columns.map((column) => `<th>${escape(column)}</th>`).join('')}</tr></thead>`
    : '';
  const table =
    rows.length > 0
      ? `<table>${head}${rows.map((row) => `<tr>${row.map(cell).join('')}</tr>`).join('\n')}</table>`
      : '';
  const details = folded.map(
    (part) => `\n<details><summary>${escape(part.title)}</summary><pre>${escape(part.text)}</pre></details>`,
  );
  return `<h2>${escape(title)}</h2>\n${lines.map((line) => `<p>${escape(line)}</p>\n`).join('')}${table}${details.join('')}`;
}

/** One page that loads and runs nothing. It carries the report's data, so that it can serve as a baseline. */
export function toHtml(report: ReportDocument): string {
  const title = escape(report.title);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body>
<h1>${title}</h1>
<p class="verdict ${report.failed ? 'error' : report.partial ? 'warning' : 'ok'}">${escape(report.verdict)}</p>
${report.scope ? `<p>${escape(report.scope)}</p>` : ''}${report.picture ? toSvg(report.picture) : ''}
${report.sections.map(renderSection).join('\n')}
<div class="sign-off"><span>Reviewed by</span><span>Date</span><span>Decision</span></div>
<script type="application/json" id="report">${JSON.stringify(report.data).replaceAll('<', '\\u003c')}</script>
</body>
</html>
`;
}
