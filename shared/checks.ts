// What the checks find.
import type { CheckRule } from './check-rules.ts';
import { formatCount, plural } from './format.ts';
import { LEVELS, type ReportFinding } from './reports.ts';

export interface CheckFinding extends ReportFinding {
  rule: CheckRule;
  where: string;
  /** How often it happened. `message` and `entry` are those of the first time. */
  count: number;
}

export interface Difference {
  /** A JSON pointer into the definition. */
  path: string;
  before?: string;
  after?: string;
}

export interface ToolChange {
  name: string;
  kind: 'added' | 'removed' | 'changed';
  differences: Difference[];
}

export interface ProbeResult {
  rule: CheckRule;
  /** What was sent. */
  name: string;
  outcome: 'passed' | 'failed' | 'not applicable' | 'not run';
  /** What came back, or why it was not sent. */
  detail: string;
}

export interface CheckReport {
  revision?: string;
  /** How many of the server's messages were read. */
  messages: number;
  findings: CheckFinding[];
  /** Findings that are left out, because their rule has so many. */
  omitted: number;
  /** The largest first. Absent until the tools have been listed. */
  tools?: { name: string; tokens: number }[];
  /** Absent unless they were asked for. */
  probes?: ProbeResult[];
  /** Absent when there is nothing to compare with. */
  changes?: { since: string; tools: ToolChange[] };
}

export interface CheckProgress {
  report: CheckReport;
  /** There is traffic still to be read. */
  behind: boolean;
}

export interface Violation {
  /** A JSON pointer into the value. */
  at: string;
  message: string;
  /** Only a `format`, which a validator need not enforce. */
  soft?: boolean;
}

export interface Validation {
  violations: Violation[];
  /** Why the value could not be judged. */
  unchecked?: string;
}

export function describeViolation(root: string, { at, message }: Violation): string {
  return `${root}${at} ${message}`;
}

export function tallyOf({ findings, omitted, messages }: CheckReport): string {
  const counts = LEVELS.flatMap((level) => {
    const { length } = findings.filter((finding) => finding.level === level && !finding.known);
    return length > 0 ? plural(length, level) : [];
  });
  const known = findings.filter((finding) => finding.known).length;
  const more = [
    known > 0 && `${formatCount(known)} in the baseline`,
    omitted > 0 && `${formatCount(omitted)} more not listed`,
  ];
  return [
    ...(counts.length > 0 ? counts : [known > 0 ? 'Nothing new' : messages > 0 ? 'No faults' : 'Not checked']),
    ...more,
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeTokens(tools: { tokens: number }[]): string {
  const total = tools.reduce((sum, { tokens }) => sum + tokens, 0);
  return `About ${plural(total, 'token')} of every prompt, for ${plural(tools.length, 'tool')}.`;
}

/** Spells out whatever takes no room on the screen. */
export function showHidden(text: string): string {
  return text.replace(
    /(?![\t\n])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu,
    (character) => `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}>`,
  );
}

/** A finding may spell out what was hidden in the capture, where masking could not see it. */
export function maskFindings(findings: CheckFinding[], mask: (text: string) => string): CheckFinding[] {
  return findings.map((finding) => ({ ...finding, message: mask(finding.message) }));
}
