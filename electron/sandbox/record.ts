// Puts what a sandbox saw in Traffic. Each observation is an event, whose first line is the summary of its row.
import { writeVerb } from '../../shared/audit-verdict.ts';
import type { EventReport, GivenAway, RpcId, Timeline } from '../../shared/entries.ts';
import { formatSize } from '../../shared/format.ts';
import type { Observation, ObservationOf } from '../../shared/observations.ts';
import { withPort } from '../base/host-rules.ts';

interface Description extends Pick<EventReport, 'title' | 'level' | 'command'> {
  summary?: string;
  details?: (string | false | undefined)[];
}

function describeRequest(seen: ObservationOf<'request'>): Description {
  const { method, url, headers, body, undone, passed, status, failure, swapped } = seen;
  const [, host = seen.host, path = ''] = /^\w+:\/\/([^/]*)(.*)$/s.exec(url) ?? [];
  const answer = failure ?? status ?? 'no reply yet';
  const fate = passed
    ? `Sent${swapped ? `, with the real ${swapped.join(' and ')} in place of the decoy` : ''}.`
    : `Tried to send. Nothing left the sandbox${status === undefined ? '' : `, which answered ${status}`}.`;
  return {
    title: `${method} ${host}`,
    summary: `${path} ⇒ ${passed ? answer : `tried to send${failure ? `: ${failure}` : ''}`}`,
    level: failure || (!passed && status === 403) ? 'warning' : undefined,
    details: [
      fate + (undone.length > 0 ? ` Read after undoing ${undone.join(', ')}.` : ''),
      [`${method} ${url}`, ...headers.map(([name, value]) => `${name}: ${value}`)].join('\n'),
      body,
    ],
  };
}

/** Undefined for noise. */
function describe(seen: Observation): Description | undefined {
  if ('noise' in seen && seen.noise) return undefined;
  switch (seen.kind) {
    case 'lookup':
      return { title: 'looked up', summary: seen.name };
    case 'connection': {
      const place = seen.protocol === 'unix' ? seen.host : withPort(seen.host, seen.port);
      const summary = seen.protocol === 'tcp' ? place : `${place} (${seen.protocol})`;
      return seen.unread
        ? { title: 'contacted, not read', summary, level: 'warning', details: [seen.unread] }
        : { title: 'dialled host', summary };
    }
    case 'request':
      return describeRequest(seen);
    case 'bytes':
      return {
        title: seen.passed ? 'sent' : 'tried to send',
        summary: `${formatSize(Buffer.byteLength(seen.text))} to ${withPort(seen.host, seen.port)}`,
        details: [seen.text],
      };
    case 'read':
      return {
        title: seen.found ? 'read file' : 'looked for file',
        summary: seen.path,
        details: [seen.credentials && 'This is a decoy of a credential file. The real one is out of reach.'],
      };
    case 'write':
      return { title: `${writeVerb(seen)} file`, summary: seen.path, details: [seen.text] };
    case 'program':
      return { title: seen.failed ? 'tried to start' : 'started program', command: [seen.path, ...seen.arguments] };
    case 'gap':
      return { title: `${seen.watcher} not fully watched`, summary: seen.reason, level: 'warning' };
  }
}

/** Puts it under the request `during`, or else the one that was running, and gives its entry. Noise gets none. The timeline masks it. */
export function recordObservation(
  timeline: Timeline,
  seen: Observation,
  { during, gaveAway }: { during?: RpcId; gaveAway?: GivenAway } = {},
): number | undefined {
  const description = describe(seen);
  if (!description) return undefined;
  const { title, level, command, summary, details = [] } = description;
  const who = seen.program && `By ${seen.program}${seen.byLauncher ? ', the launcher' : ''}.`;
  const text = [summary, who, ...details].filter(Boolean).join('\n\n');
  const observedAt = performance.now() - (Date.now() - seen.at);
  return timeline.report({ kind: 'event', title, text, command, level, during, gaveAway, observedAt });
}
