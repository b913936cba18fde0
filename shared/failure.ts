import { mapTexts } from './map-texts.ts';

export type FailureCode =
  /** A server's options are invalid. `issues` names each field. */
  | 'options'
  /** Anything else that the user typed or named is wrong: a flag, an argument, a script, a filter. */
  | 'input'
  /** It cannot be done as things stand, as when its server has been removed. */
  | 'state'
  | 'spawn'
  | 'exited'
  | 'network'
  | 'http'
  | 'authorization'
  | 'rpc'
  | 'protocol'
  | 'framing'
  | 'stream'
  | 'timeout'
  | 'cancelled'
  | 'closed'
  | 'expired'
  | 'limit'
  | 'storage'
  | 'internal';

export interface Issue {
  field: string;
  message: string;
}

/** A sign-in that may get past a failure. The window shows `advice` and a button in place of the hint. */
export interface Offer {
  advice: string;
  label: string;
  /** The OAuth settings to add first. */
  settings: Record<string, string | { name: string; value: string }[]>;
}

/** A failure as data: what happened, what to try next, and the server's own words. */
export interface Problem {
  code: FailureCode;
  message: string;
  hint?: string;
  evidence?: string;
  /** A variable that the server asked for, and that its policy withholds. */
  withheld?: string;
  /** The names of the placeholders whose values the user has to give. */
  unresolved?: string[];
  offer?: Offer;
}

export interface RpcErrorBody {
  code: number;
  message: string;
  data?: unknown;
  /** The error object as the server wrote it. */
  json: string;
}

interface FailureDetails {
  hint?: string;
  /** Never shortened here: a cut through a secret would hide it from masking. */
  evidence?: string;
  withheld?: string;
  unresolved?: string[];
  offer?: Offer;
  status?: number;
  /** A time-out of the request itself, rather than of connecting. */
  unanswered?: boolean;
  rpc?: RpcErrorBody;
  issues?: Issue[];
  cause?: unknown;
}

export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    readonly details: FailureDetails = {},
  ) {
    super(message, { cause: details.cause });
  }
}

/** The details that make an offer: as flags in text, and as a button in the window. */
export function offering(
  advice: string,
  label: string,
  flags: string,
  settings: Offer['settings'] = {},
): FailureDetails {
  return { hint: `${advice} ${label}: ${flags}`, offer: { advice, label, settings } };
}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure('internal', messageOf(error), { cause: error });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What the window calls the options that hold secrets. */
const LABELS: Partial<Record<string, string>> = {
  environmentVariables: 'Variables',
  additionalHeaders: 'Headers',
  headerCommands: 'Header commands',
  'oauth.clientSecret': 'Client secret',
};

export function invalidOptions(issues: Issue[], nameOf = (field: string) => LABELS[field] ?? field): Failure {
  const lines = issues.map(({ field, message }) => `${nameOf(field)}: ${message}`);
  return new Failure('options', lines.join('\n'), { issues });
}

/** Whether Porthole refused what the user asked for, as opposed to a server failing at it. */
export function isRefusal({ code }: { code: FailureCode }): boolean {
  return code === 'options' || code === 'input' || code === 'state';
}

export function cancelled(): Failure {
  return new Failure('cancelled', 'Cancelled.');
}

const LONGEST_LINE = 1000;
const MOST_LINES = 40;

/** Masks first and shortens afterwards. */
export function toProblem(error: unknown, mask: (text: string) => string): Problem {
  const { code, message, details } = asFailure(error);
  const present = (text: string): string =>
    mask(text)
      .split('\n', MOST_LINES)
      .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line))
      .join('\n');
  return {
    code,
    message: present(message),
    hint: details.hint && present(details.hint),
    evidence: details.evidence && present(details.evidence),
    withheld: details.withheld,
    unresolved: details.unresolved,
    offer: details.offer && mapTexts(details.offer, present),
  };
}
