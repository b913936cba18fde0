// A saved report as the list of what has already been accepted.
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { Failure, messageOf } from '../../shared/failure.ts';
import { tryParseJson } from '../../shared/json.ts';
import { byGravity, LEVELS, type ReportFinding } from '../../shared/reports.ts';
import { secretRoute } from '../../shared/requests/audit.ts';
import { decodeText } from '../base/user-text.ts';
import { definitionsSchema } from '../storage/tool-snapshots.ts';
import { EMBEDDED_REPORT } from './html.ts';

const paths = z.array(z.object({ path: z.string(), noise: z.boolean() })).optional();
const accepted = z.object({ id: z.string(), level: z.enum(LEVELS) });
export const acceptedFindings = z.array(accepted);
const texts = z.array(z.string()).optional();

/** The first reports left the port out of a finding's id. What they accepted is the one in its destination. */
function withPortInId<Finding extends { id: string; destination?: string }>(finding: Finding): Finding {
  const [, host, port = '443'] = /^(.*):(\d+)$/.exec(finding.destination ?? '') ?? [];
  return port !== '443' && finding.id.endsWith(`:${host}`) ? { ...finding, id: `${finding.id}:${port}` } : finding;
}

export const baselineSchema = z.object({
  porthole: z.literal('audit'),
  format: z.literal(1),
  findings: z.array(
    accepted.extend({ message: z.string().optional(), destination: z.string().optional() }).transform(withPortInId),
  ),
  server: z.object({ target: z.string(), name: z.string().optional() }).optional().catch(undefined),
  problem: z.object({ message: z.string() }).optional(),
  coverage: z
    .object({
      unfinished: texts,
      stopped: z.boolean().optional(),
      watched: z.record(z.string(), z.boolean()).optional(),
    })
    .optional(),
  createdAt: z.string().optional(),
  decisions: z.object({ expected: z.array(secretRoute), unexpected: z.array(secretRoute) }).optional(),
  package: z.object({ name: z.string(), version: z.string().optional(), hash: z.string().optional() }).optional(),
  hosts: z.array(z.object({ host: z.string(), ports: z.array(z.number()).optional(), noise: z.boolean() })).optional(),
  code: z.array(z.object({ path: z.string().optional(), hash: z.string().optional() })).optional(),
  files: paths,
  programs: paths,
  tools: z
    .object({
      fingerprint: z.string(),
      names: texts,
      details: z.array(z.object({ name: z.string(), outcome: z.string() })).optional(),
      definitions: definitionsSchema.optional(),
    })
    .optional(),
  leastEnvironment: z.array(z.string()).nullish(),
});
const sarif = z.object({ runs: z.tuple([z.object({ properties: z.object({ report: z.unknown() }) })]) });

export type Baseline = z.output<typeof baselineSchema>;

/** The data of a report that was saved as JSON, SARIF or HTML. */
export function readReport<Report>(path: string, schema: z.ZodType<Report>): Report {
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (error) {
    throw new Failure('storage', `The baseline cannot be read: ${messageOf(error)}`);
  }
  const saved = tryParseJson(EMBEDDED_REPORT.exec(text)?.[1] ?? text);
  const { data } = schema.safeParse(sarif.safeParse(saved).data?.runs[0].properties.report ?? saved);
  if (data) return data;
  throw new Failure('storage', `${path} is not a report of format 1 that this command saved as JSON, SARIF or HTML.`);
}

export function readBaseline(path: string): Baseline {
  return readReport(path, baselineSchema);
}

/** An id may end in a host, and the names of the user's own machine count as one. */
export const factOf = ({ id }: { id: string }): string =>
  id.replace(/:(127\.0\.0\.1|\[::1\]|::1)(?=(:\d+)?$)/, ':localhost');

export function compareWithBaseline<Report extends { findings: ReportFinding[] }>(
  report: Report,
  baseline: Pick<Baseline, 'findings'>,
): Report {
  // What was milder then was never accepted as it is now.
  const accepts = (finding: ReportFinding): boolean =>
    baseline.findings.some((old) => factOf(old) === factOf(finding) && byGravity(old, finding) <= 0);
  return { ...report, findings: report.findings.map((finding) => ({ ...finding, known: accepts(finding) })) };
}
