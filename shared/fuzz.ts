// What trying many inputs finds.
import { clip, formatCount, formatDuration, plural } from './format.ts';
import type { ReportDocument, Section } from './reports.ts';

export const FUZZ_DEFAULTS = { seed: 1, runs: 300, timeout: 5000 };
export const MOST_RUNS = 1_000_000;

export const FUZZ_RULES = {
  crash: 'The server must survive any input. Catch the error, and return it as a tool error.',
  hang: 'Every call must be answered. Bound the input, or send progress during long work.',
  'output-schema': "A result must fit the tool's output schema. Mend the result, or widen the schema.",
  'accepts-invalid': 'A tool must validate its input. Refuse this one, or widen the input schema.',
  'invalid-reply': 'A reply must hold a result object or an error.',
};
export type FuzzRule = keyof typeof FUZZ_RULES;

export interface FuzzFinding {
  rule: FuzzRule;
  tool: string;
  /** JSON text. */
  toolArguments: string;
  message: string;
  /** The server's last lines on stderr. */
  evidence?: string;
  /** Whether the input fails again when it is sent again. Only then is it shrunk. Absent if it could not be sent. */
  repeats?: boolean;
  /** No text in the input came from the server's schema, so none can be a secret. */
  madeUp?: boolean;
}

export interface ToolTally {
  name: string;
  inputs: number;
  accepted: number;
  refused: number;
  /** Calls that were given up without being a hang, and results that could not be validated. */
  unjudged: number;
  /** It ended the server, or was slow, so often that the rest of its inputs were left out. */
  stoppedEarly?: boolean;
}

export interface FuzzReport {
  seed: number;
  confined: boolean;
  findings: FuzzFinding[];
  tools: ToolTally[];
  /** Tools that may change something, and were not called. */
  skipped: string[];
  /** With those made to shrink a failure. */
  calls: number;
  took: number;
  /** Why it did not finish. */
  incomplete?: string;
}

/** Whether "no finding" speaks for every tool that was tried. */
export function isConclusive({ tools, incomplete }: FuzzReport): boolean {
  return !incomplete && tools.length > 0 && tools.every(({ accepted, unjudged }) => accepted > 0 && unjudged === 0);
}

export function fuzzVerdict({ findings, tools, calls, took, seed, incomplete }: FuzzReport): string {
  if (tools.length === 0) return `No tool was tried. ${incomplete ?? ''}`.trimEnd();
  const found = findings.length > 0 ? plural(findings.length, 'finding') : 'No findings';
  const tally = `${found} in ${plural(calls, 'call')} (${formatDuration(took)}, seed ${seed}).`;
  return incomplete ? `${tally} It did not finish: ${incomplete}` : tally;
}

export function describeTally({ inputs, accepted, refused, unjudged, stoppedEarly }: ToolTally): string {
  return [
    `${plural(inputs, 'input')}: ${formatCount(accepted)} accepted, ${formatCount(refused)} refused.`,
    unjudged > 0 && `${formatCount(unjudged)} took too long to judge.`,
    accepted === 0 && refused > 0 && 'None was accepted, so little of the tool was reached.',
    stoppedEarly && 'Stopped early, after too many restarts or slow calls.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeFinding({ message, repeats }: FuzzFinding): string {
  if (repeats) return message;
  const doubt = repeats === false ? 'It did not happen again' : 'The input could not be sent again';
  return `${message.replace(/\.?$/, '.')} ${doubt}, so earlier calls may have had a part in it.`;
}

function findingSection(finding: FuzzFinding): Section {
  const { tool, rule, toolArguments, evidence } = finding;
  const stderr = evidence?.split('\n').map((line) => `  ${line}`) ?? [];
  return {
    title: `${tool}: ${rule}`,
    lines: [`Input: ${clip(toolArguments, 2000)}`, describeFinding(finding), ...stderr, `Fix: ${FUZZ_RULES[rule]}`],
  };
}

export function fuzzDocument(server: string, report: FuzzReport): ReportDocument {
  const { findings, tools, skipped, incomplete } = report;
  const advice = 'Name one with --tool, or try all in the sandbox with --confine and no --allow-host.';
  const sections: Section[] = [
    ...findings.map(findingSection),
    { title: 'Tried', rows: tools.map((tally) => [tally.name, describeTally(tally)]) },
    { title: 'Not tried, since they are not read-only', lines: skipped.length > 0 ? [skipped.join(', '), advice] : [] },
  ];
  return {
    title: `Inputs tried on ${server}`,
    verdict: fuzzVerdict(report),
    failed: findings.length > 0 || incomplete !== undefined,
    partial: findings.length === 0 && !isConclusive(report),
    incomplete: incomplete !== undefined,
    sections: sections.filter(({ lines, rows }) => (lines ?? rows)?.length),
    findings: findings.map(({ rule, tool, toolArguments, message }) => ({
      id: `${rule}:${tool}:${clip(toolArguments, 200)}`,
      rule,
      level: 'error',
      where: tool,
      message: `${tool} ${clip(toolArguments, 200)}: ${message}`,
    })),
    rules: FUZZ_RULES,
    data: {
      porthole: 'fuzz',
      format: 1,
      server,
      ...report,
      findings: findings.map(({ toolArguments, ...finding }) => ({
        ...finding,
        madeUp: undefined,
        arguments: JSON.parse(toolArguments) as unknown,
      })),
    },
  };
}
