// A saved report as the list of what has already been accepted.
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { RULES } from '../../shared/audit.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { tryParseJson } from '../../shared/json.ts';
import type { ReportFinding } from '../../shared/reports.ts';
import { EMBEDDED_REPORT } from './html.ts';

const savedReport = z.object({
  porthole: z.literal('audit'),
  format: z.literal(1),
  findings: z.array(z.object({ id: z.string(), level: z.string() })),
  tools: z.object({ fingerprint: z.string() }).optional(),
  leastEnvironment: z.array(z.string()).nullish(),
});
const insideSarif = z
  .object({ runs: z.tuple([z.object({ properties: z.object({ report: savedReport }) })]) })
  .transform(({ runs }) => runs[0].properties.report);

export type Baseline = z.output<typeof savedReport>;

export function readBaseline(path: string): Baseline {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new Failure('storage', `The baseline cannot be read: ${messageOf(error)}`);
  }
  const { data } = z.union([savedReport, insideSarif]).safeParse(tryParseJson(EMBEDDED_REPORT.exec(text)?.[1] ?? text));
  if (data) return data;
  throw new Failure(
    'storage',
    `${path} is not a report of format 1 that Porthole saved as JSON, SARIF or HTML, in UTF-8.`,
  );
}

export function compareWithBaseline<Report extends { findings: ReportFinding[]; tools?: { fingerprint: string } }>(
  report: Report,
  baseline: Baseline,
): Report {
  // What was only a note then was never accepted as a warning or an error.
  const accepts = ({ id, level }: ReportFinding): boolean =>
    baseline.findings.some((old) => old.id === id && (old.level !== 'note' || level === 'note'));
  const findings = report.findings
    .filter(({ rule }) => rule !== 'tools-changed')
    .map((finding) => ({ ...finding, known: accepts(finding) }));
  if (report.tools && baseline.tools && report.tools.fingerprint !== baseline.tools.fingerprint) {
    findings.unshift({
      id: 'tools-changed',
      rule: 'tools-changed',
      level: 'warning',
      variable: null,
      message: RULES['tools-changed'],
      known: false,
    });
  }
  return { ...report, findings };
}
