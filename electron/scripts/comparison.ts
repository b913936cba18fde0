// What changed between two captures of the same calls.
import { Failure } from '../../shared/failure.ts';
import { clip, formatCount, plural } from '../../shared/format.ts';
import { JsonNode, jsonObject } from '../../shared/json.ts';
import type { ReportDocument, Section } from '../../shared/reports.ts';
import { serverInfoIn } from '../../shared/summary.ts';
import { LISTS } from '../protocol/session.ts';
import { type Change, changesBetweenAnswers, rowOf } from '../capture/answer-changes.ts';
import { Capture } from '../capture/capture.ts';
import { study } from '../capture/exports.ts';
import { recordedServers } from '../capture/recorded-servers.ts';
import { isListing, Recording } from '../capture/recording.ts';
import { hasStandIn, pairNames } from '../capture/stand-ins.ts';
import { describeQuestion } from '../replay/matching.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import { comparableAnswer } from '../capture/comparable-answer.ts';
import { recordedResult, recordedSteps } from './step-marks.ts';

const MOST_ROWS = 200;

interface Answer {
  label: string;
  read: () => JsonNode | undefined;
}

function errorAnswer(json: string): JsonNode {
  return JsonNode.of(jsonObject([['error', json]]));
}

/** Items go by their names, so that neither order nor paging counts. */
function listings(recording: Recording): [string, Answer][] {
  return Object.values(LISTS).flatMap(({ method, member, identity }): [string, Answer][] => {
    const pages = recording.exchanges.filter((exchange) => exchange.method === method);
    // Tasks have no names, and are compared as the answers to their calls.
    if (pages.length === 0 || method === LISTS.tasks.method) return [];
    const items = pages.flatMap(({ reply }) => recording.message(reply.position).get('result', member)?.items ?? []);
    const named = new Map(items.map((item) => [item.get(identity)?.string ?? '', item.raw]));
    return [[method, { label: method, read: () => JsonNode.of(jsonObject(named)) }]];
  });
}

/** A step is the same step even where an earlier result changed what it sent. */
function stepAnswers({ capture, tasks }: Recording): [string, Answer][] {
  const withoutTaskId = (message: string): string =>
    message.replace(/(?<=\btask) (\S+)/, (whole, id: string) => (tasks.has(id) ? '' : whole));
  return Array.from(recordedSteps(capture), ([key, { title, outcome }]) => [
    key,
    {
      label: title,
      read: () =>
        comparableAnswer(
          recordedResult(capture, outcome) ??
            errorAnswer(JSON.stringify(outcome.problem ? withoutTaskId(outcome.problem.message) : null)),
        ),
    },
  ]);
}

function requestAnswers(recording: Recording): [string, Answer][] {
  const repeats = new Map<string, number>();
  return recording.exchanges
    .filter(({ method }) => !isListing(method))
    .map((exchange) => {
      const repeat = (repeats.get(exchange.key) ?? 0) + 1;
      repeats.set(exchange.key, repeat);
      const read = (): JsonNode => {
        const reply = recording.answer(exchange);
        return comparableAnswer(reply.get('result') ?? errorAnswer(reply.get('error')?.raw ?? 'null'));
      };
      return [
        `${repeat} ${exchange.key}`,
        { label: describeQuestion(exchange) + (repeat > 1 ? ` (${repeat})` : ''), read },
      ];
    });
}

function serverAnswer({ handshake }: Recording): [string, Answer][] {
  const parts = Object.entries({
    serverInfo: serverInfoIn(handshake),
    capabilities: handshake?.get('capabilities'),
    instructions: handshake?.get('instructions'),
  }).flatMap(([name, node]) => (node ? [[name, node.raw] as const] : []));
  return handshake ? [['server', { label: 'The server', read: () => JsonNode.of(jsonObject(parts)) }]] : [];
}

/** Where a capture holds several servers, each is compared with the one of its name. */
function answersByServer(
  recordings: Recording[],
  answersOf: (one: Recording) => [string, Answer][],
): [string, Answer][][] {
  const servers = recordings.map(({ capture }) => recordedServers(capture));
  if (servers.every(({ length }) => length <= 1)) return recordings.map(answersOf);
  return recordings.map(({ capture }, side) =>
    (servers[side] ?? []).flatMap((server) =>
      answersOf(new Recording(capture, server)).map(([key, { label, read }]): [string, Answer] => [
        JSON.stringify([server.name, key]),
        { label: `${server.name}: ${label}`, read },
      ]),
    ),
  );
}

function compareRecordings(
  earlier: Recording,
  later: Recording,
  ignored: string[],
  masker: OutboundMasker,
): ReportDocument {
  const steps = [earlier, later].map(stepAnswers);
  const byStep = steps.every((answers) => answers.length > 0);
  const [first = new Map<string, Answer>(), second = first] = answersByServer([earlier, later], (recording) => [
    ...serverAnswer(recording),
    ...listings(recording),
    ...(byStep ? [] : requestAnswers(recording)),
  ]).map((answers, side) => new Map([...answers, ...(byStep ? (steps[side] ?? []) : [])]));
  if (first.size + second.size === 0) throw new Failure('storage', 'Neither capture has an answer to compare.');
  // A step that was edited between the runs is known by its number and title.
  const unpaired = new Map(
    [...first].flatMap(([key, { label }]) => (byStep && !second.has(key) ? [[label, key] as const] : [])),
  );
  for (const [key, answer] of Array.from(second)) {
    const earlierKey = first.has(key) ? undefined : unpaired.get(answer.label);
    if (earlierKey !== undefined) second.set(earlierKey, answer).delete(key);
  }
  const gone = [...first.keys()].filter((key) => !second.has(key));
  const come = [...second].filter(([key]) => !first.has(key));
  for (const [before, after] of pairNames(
    gone,
    come.map(([key]) => key),
  )) {
    const [earlierKey, entry] = [gone[before], come[after]];
    if (earlierKey && entry) second.set(earlierKey, entry[1]).delete(entry[0]);
  }
  let partlyMasked = 0;
  const sections: Section[] = [];
  const changes: (Change & { request: string })[][] = [];
  const all = new Map([...first, ...second]);
  for (const [key, answer] of all) {
    const label = masker.mask(answer.label);
    const [before, after] = [first.get(key)?.read(), second.get(key)?.read()];
    if (before && after && (hasStandIn(before.raw) || hasStandIn(after.raw))) partlyMasked++;
    const found = changesBetweenAnswers(before, after, ignored, masker).map((change) => ({
      request: label,
      ...change,
    }));
    if (found.length === 0) continue;
    changes.push(found);
    const lines = found.length > MOST_ROWS ? [`The first ${MOST_ROWS} of ${plural(found.length, 'difference')}:`] : [];
    sections.push({
      title: label,
      lines,
      columns: ['Value', 'Before', 'After'],
      rows: found.slice(0, MOST_ROWS).map(rowOf),
    });
  }
  const sides = [earlier, later].map(({ capture: { header, damage } }, side) =>
    [`${side === 0 ? 'Before' : 'After'}: ${header.name}, ${header.startedAt}.`, damage].filter(Boolean).join(' '),
  );
  if (partlyMasked > 0) sides.push(`What is masked in ${plural(partlyMasked, 'answer')} could not be compared.`);
  return {
    title: `What changed in ${later.capture.header.name}`,
    verdict: `${changes.length > 0 ? formatCount(changes.length) : 'None'} of ${plural(all.size, 'answer')} changed.`,
    failed: changes.length > 0,
    sections: [{ title: 'Captures', lines: sides }, ...sections],
    findings: sections.map(({ title, rows = [] }) => ({
      id: title,
      rule: 'changed',
      level: 'error',
      message: `${title} differs in ${clip(rows.map(([path]) => path).join(', '), 500)}.`,
    })),
    rules: { changed: 'The server answered the same request differently.' },
    data: { porthole: 'comparison', format: 1, compared: all.size, changes: changes.flat() },
  };
}

export async function compareCaptures(before: string, after: string, ignored: string[] = []): Promise<ReportDocument> {
  const earlier = new Recording(await Capture.open(before));
  let later: Recording | undefined;
  try {
    later = new Recording(await Capture.open(after));
    // What could not be read would show as a change of the server's.
    const broken = [earlier, later].find(({ capture }) => capture.index.damagedLines > 0)?.capture;
    if (broken) throw new Failure('storage', `${broken.path} cannot be compared. ${broken.damage}`);
    // An answer that did not change may be the one that shows a value to be a credential.
    const masker = new OutboundMasker();
    for (const { capture } of [earlier, later]) await study(capture, masker);
    return compareRecordings(earlier, later, ignored, masker);
  } finally {
    earlier.capture.close();
    later?.capture.close();
  }
}
