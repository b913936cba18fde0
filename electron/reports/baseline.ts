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
const sarif = z.object({ runs: z.tuple([z.object({ properties: z.object({ report: z.unknown() }) })]) });

export type Baseline = z.output<typeof savedReport>;

/** The data of a report that was saved as JSON, SARIF or HTML. */
export function readReport<Report>(path: string, schema: z.ZodType<Report>): Report {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new Failure('storage', `The baseline cannot be read: ${messageOf(error)}`);
  }
  const saved = tryParseJson(EMBEDDED_REPORT.exec(text)?.[1] ?? text);
  const { data } = schema.safeParse(sarif.safeParse(saved).data?.runs[0].properties.report ?? saved);
  if (data) return data;
  throw new Failure(
    'storage',
    `${path} is not a report of format 1 that this command saved as JSON, SARIF or HTML, in UTF-8.`,
  );
}

export function readBaseline(path: string): Baseline {
  return readReport(path, savedReport);
}

export function compareWithBaseline<Report extends { findings: ReportFinding[]; tools?: { fingerprint: string } }>(
  report: Report,
  baseline: Pick<Baseline, 'findings' | 'tools'>,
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
