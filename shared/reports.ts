// What every kind of report has in common, whichever format it is saved in.
import type { Picture } from './audit-picture.ts';

export const REPORT_FORMATS = ['text', 'json', 'sarif', 'html'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

/** The gravest first. */
export const LEVELS = ['error', 'warning', 'note'] as const;

/** Sorts the gravest first: it is negative if `a` is graver than `b`. */
export function byGravity(a: Pick<ReportFinding, 'level'>, b: Pick<ReportFinding, 'level'>): number {
  return LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level);
}

export interface ReportFinding {
  /** The same from run to run, for baselines. */
  id: string;
  rule: string;
  /** A note fails nothing. */
  level: (typeof LEVELS)[number];
  message: string;
  variable?: string | null;
  /** What it is about, when that is no variable. */
  where?: string;
  file?: string;
  line?: number;
  /** Its entry's number in the capture. */
  entry?: number;
  /** Set when the baseline has it too. */
  known?: boolean;
}

export interface Section {
  title: string;
  lines?: string[];
  columns?: string[];
  rows?: string[][];
  /** For each row, the number of the capture's entry that it is about. */
  entries?: (number | undefined)[];
  /** The text has it last, beside the verdict, since a terminal shows only the end. */
  closes?: boolean;
  /** Detail that a page folds away, and the text leaves out. */
  folded?: { title: string; text: string }[];
}

export interface ReportDocument {
  title: string;
  verdict: string;
  /** What stands beside the verdict. */
  scope?: string;
  /** What the verdict tells and no finding does, such as that the report is out of date. */
  caveats?: string[];
  failed: boolean;
  /** Neither a failure nor a pass. */
  partial?: boolean;
  picture?: Picture;
  /** Set when the examination itself did not finish. */
  incomplete?: boolean;
  /** The file that stands for the server, for findings that have none of their own. */
  source?: string;
  sections: Section[];
  findings: ReportFinding[];
  /** What each rule means. */
  rules: Record<string, string>;
  /** How to mend what a rule finds, and where the rule is written. */
  ruleHelp?: Record<string, { text: string; uri?: string }>;
  /** The JSON form. The HTML and SARIF forms carry it too, so that they can serve as baselines. */
  data: object;
}

export function failingFindings<Finding extends ReportFinding>({ findings }: { findings: Finding[] }): Finding[] {
  return findings.filter(({ level, known }) => level !== 'note' && !known);
}

/** For the forms that cannot link to an entry. */
export function citingEntries({ rows = [], entries = [] }: Section): string[][] {
  return rows.map((row, index) =>
    entries[index] ? [...row.slice(0, -1), `${row.at(-1)} [entry ${entries[index]}]`] : row,
  );
}
