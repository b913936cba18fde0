// What stands behind a finding: the events that led up to it, and the text that carried the secret.
import { basename } from 'node:path';
import type { Evidence } from '../../shared/audit.ts';
import { sentVerb, writeVerb } from '../../shared/audit-verdict.ts';
import { MASKED } from '../../shared/entries.ts';
import { clip, formatSize } from '../../shared/format.ts';
import type { Observation } from '../../shared/observations.ts';
import type { Carrier } from '../sandbox/carriers.ts';
import type { Masker } from '../secrets/masker.ts';
import type { StepLabel } from '../trials/exercise.ts';

const MOST_EVENTS = 8;
const LONGEST_LINE = 200;
/** How much is shown on each side of a secret. */
const AROUND = 300;

export interface Recorded {
  seen: Observation;
  /** Its entry in Traffic. */
  entry?: number;
}

/** One step, with what was seen during it, in order. */
export interface StepRecord extends StepLabel {
  /** Epoch ms. */
  startedAt: number;
  observations: Recorded[];
}

function wordsFor(seen: Observation): [verb: string, what: string, detail?: string] {
  const handling = 'passed' in seen && seen.passed ? 'passed on' : 'answered by a stand-in';
  const fate = 'failure' in seen && seen.failure ? 'not answered by the host' : handling;
  switch (seen.kind) {
    case 'lookup':
      return ['asked', seen.name, 'DNS'];
    case 'connection':
      return ['dialled', `${seen.host}:${seen.port}`, seen.unread];
    case 'request':
      return [
        sentVerb({ left: seen.passed }),
        `${seen.method} ${seen.url}`,
        [formatSize(Buffer.byteLength(seen.body)), ...seen.undone, fate].join(', '),
      ];
    case 'bytes':
      return [
        sentVerb({ left: seen.passed }),
        `${seen.host}:${seen.port}`,
        `${formatSize(Buffer.byteLength(seen.text))}, ${fate}`,
      ];
    case 'read':
      return [seen.found ? 'opened' : 'looked for', seen.path];
    case 'write':
      return [writeVerb(seen), seen.path];
    case 'program':
      return [seen.failed ? 'tried to start' : 'started', seen.path];
    default:
      return ['missed', seen.reason];
  }
}

/** The part around the placeholder of `variable`. A text is masked before it is cut, so that no half of a secret is left. */
export function excerptOf(masked: string, variable: string, masker: Masker): string {
  const isOwn = ([, name = '']: RegExpExecArray): boolean =>
    masker.sightingsIn(masker.reveal(name) ?? '')[0]?.variable === variable;
  const own = [...masked.matchAll(MASKED)].find(isOwn);
  const at = own ? own.index + own[0].indexOf(':') : 0;
  const cut = Math.max(0, at - AROUND);
  const start = /\[masked:[\w.-]*$/.exec(masked.slice(0, cut))?.index ?? cut;
  return `${start > 0 ? '…' : ''}${clip(masked.slice(start), at - start + AROUND)}`;
}

/** What was seen or done at one time. That of a variable's read is not known. */
export interface Moment {
  /** Epoch ms. */
  at?: number;
  verb: string;
  what: string;
  detail: string;
}

function momentOf(seen: Observation): Moment {
  const [verb, what, detail] = wordsFor(seen);
  const actor = [seen.program && basename(seen.program), seen.pid && `pid ${seen.pid}`].filter(Boolean).join(', ');
  return { at: seen.at, verb, what, detail: detail ?? actor };
}

const lineOf = (text: string, masker: Masker): string => clip(masker.mask(text), LONGEST_LINE);

/** The step up to `last`, the moment that made the finding. If a watcher saw that, `observed` is what it saw. */
export function evidenceUpTo(step: StepRecord, masker: Masker, last: Moment, observed?: Observation): Evidence {
  const telling = step.observations
    .map(({ seen }) => seen)
    .filter((seen) => seen !== observed && seen.at <= (last.at ?? Infinity))
    .filter((seen) => !('noise' in seen && seen.noise) && !seen.byLauncher && seen.kind !== 'connection');
  const began: Moment = { at: step.startedAt, verb: 'began', what: step.name, detail: '' };
  return {
    title: lineOf([step.tool ?? step.name, step.input].filter(Boolean).join(' '), masker),
    events: [began, ...telling.slice(1 - MOST_EVENTS).map(momentOf), last].map(({ at, verb, what, detail }) => ({
      after: at === undefined ? undefined : Math.max(0, Math.round(at - step.startedAt)),
      verb,
      what: lineOf(what, masker),
      detail,
    })),
  };
}

/** `seen` is the observation that made the finding. */
export function evidenceOf(
  step: StepRecord,
  masker: Masker,
  seen: Observation,
  carried?: { carrier: Carrier; variable: string },
): Evidence {
  const last = momentOf(seen);
  return {
    ...evidenceUpTo(step, masker, last, seen),
    excerpt: carried && {
      title: lineOf(last.what, masker),
      text: excerptOf(masker.mask(carried.carrier.text), carried.variable, masker),
    },
  };
}
