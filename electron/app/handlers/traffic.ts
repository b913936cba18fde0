import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { clipboard } from 'electron';
import { MASKED } from '../../../shared/entries.ts';
import { Failure } from '../../../shared/failure.ts';
import { formatSize } from '../../../shared/format.ts';
import { GROUPS } from '../../../shared/filter.ts';
import { indentJson } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import type { TRAFFIC_REQUESTS } from '../../../shared/requests/traffic.ts';
import type { ServerState } from '../../../shared/servers.ts';
import { inSlices } from '../../base/work-queue.ts';
import { asCurl, asDraft, asPortholeCommand } from '../../capture/as-command.ts';
import { exportInBackground } from '../../capture/background-export.ts';
import type { Capture } from '../../capture/capture.ts';
import { requireContent } from '../../capture/exports.ts';
import { recordedServers } from '../../capture/recorded-servers.ts';
import { contentAt } from '../../../shared/capture/rows.ts';
import { figuresOf } from '../../../shared/capture/statistics.ts';
import { Sender } from '../../workspace/sender.ts';
import { saveLimits } from '../../storage/stored-limits.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

/** An editor holds its whole text in the window. */
const LARGEST_EDITED = 2e6;

function requireEditable({ index }: Capture, position: number): void {
  if (index.lengths.get(position) <= LARGEST_EDITED) return;
  throw new Failure('limit', `Only entries of up to ${formatSize(LARGEST_EDITED)} can be edited or compared.`, {
    hint: 'Copy it from its detail, and use another program.',
  });
}

function comparable(capture: Capture, entry: number): string {
  const texts = [entry, capture.index.outcome(entry) ?? []].flat().map((position) => {
    requireEditable(capture, position);
    const isText = ['stderr', 'stdout', 'event'].includes(capture.index.kind(position));
    return isText ? contentAt(capture, position) : indentJson(contentAt(capture, position));
  });
  return texts.join('\n\n');
}

function firstSentFrom({ index }: Capture, number: number): number | undefined {
  for (let position = index.numbers.lowerBound(number); position < index.count; position++)
    if (index.facts(position).dir === 'out' && index.kind(position) !== 'http') return index.numbers.get(position);
  return undefined;
}

export function trafficHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof TRAFFIC_REQUESTS> {
  const { captures, changed, dataFolder, programFolder } = workspace.services;
  const recorderOf = (captureId: string): ServerState | undefined =>
    workspace.state.servers.find((server) => server.captureId === captureId);
  let sender: Sender | undefined;
  // A flood's garbage dies young, yet V8 would answer it by growing the young generation to 64 MB.
  setFlagsFromString('--semi-space-growth-factor=1');
  return {
    getRows: (request) => captures.rows(request),
    locateEntry: ({ number, ...view }) => captures.locate(view, number),
    getFigures: async (view) => inSlices(figuresOf(await captures.settledView(view))),
    getNames: ({ captureId }) => captures.names(captureId),
    async listRecordedServers({ captureId }) {
      const capture = await captures.capture(captureId);
      await capture.loaded;
      return recordedServers(capture).map(({ name }) => name);
    },
    async getDetail({ captureId, entry }) {
      const detail = await captures.read(captureId, (bodies) => bodies.detail(entry));
      return { ...detail, row: { ...detail.row, pinned: captures.pinsOf(captureId).includes(detail.row.number) } };
    },
    getComparable: async ({ captureId, entry }) => comparable(await captures.capture(captureId), entry),
    getOutline: ({ captureId, entry, at, from }) =>
      captures.read(captureId, (bodies) => bodies.outline(entry, at, from)),
    getText: ({ captureId, entry, at, page }) => captures.read(captureId, (bodies) => bodies.page(entry, at, page)),
    findInValue: ({ captureId, entry, at, sought, turn, asText }) =>
      captures.read(captureId, (bodies) => bodies.find(entry, at, sought, turn, asText)),
    async copyValue({ captureId, entry, at }) {
      const text = await captures.read(captureId, (bodies) => bodies.text(entry, at));
      await clipboard.writeText((await workspace.currentMasker()).maskContent(text));
    },
    pinEntry: ({ captureId, number, pinned }) =>
      captures.annotate(captureId, ({ pins = [] }) => ({
        pins: [...pins.filter((other) => other !== number), ...(pinned ? [number] : [])],
      })),

    async getDraft({ captureId, entry }) {
      const capture = await captures.capture(captureId);
      requireEditable(capture, entry);
      return asDraft(capture, entry);
    },
    async copyAsCommand({ captureId, entry, program }) {
      const capture = await captures.capture(captureId);
      const name = recorderOf(captureId)?.name;
      const target = name === undefined ? undefined : ['--server', workspace.mask(name)];
      const masker = await workspace.outboundMasker();
      const masked =
        program === 'curl' ? asCurl(capture, entry, masker) : asPortholeCommand(capture, entry, target, masker);
      await clipboard.writeText(masked);
      return { masked: masked.search(MASKED) !== -1 };
    },
    async sendMessage({ serverId, ...order }) {
      const server = await workspace.server(serverId);
      const { id, writer } = server.connected().capture;
      const first = writer.nextNumber;
      const own = (sender = new Sender(server, order));
      await own.finished;
      return { ...own.state, entry: firstSentFrom(await captures.capture(id), first) };
    },
    getSending: () => sender?.state,
    stopSending: () => sender?.stop(),

    async openCapture({ path }) {
      const chosen = path ?? (await dialogs.open('file', { name: 'Captures', extensions: ['jsonl'] }));
      if (chosen) workspace.show('capture', captures.addFile(chosen));
    },
    async exportCapture({ format, ...request }) {
      const { name } = captures.describe(request.captureId);
      // HAR is the HTTP layer, whether or not the list shows it.
      const groups = format === 'har' ? GROUPS : request.groups;
      const view = await captures.settledView({ ...request, groups });
      requireContent(view, format);
      const masker = await workspace.outboundMasker();
      const path = await dialogs.save(`${name}.${format === 'har' ? 'har' : 'jsonl'}`);
      if (!path) return undefined;
      await exportInBackground({ view, format, masker, target: path }, programFolder);
      return basename(path);
    },
    describeCapture: ({ captureId }) => captures.describe(captureId),
    keepCapture({ captureId, name, pinned }) {
      captures.annotate(captureId, (note) => ({
        name: name === undefined ? note.name : workspace.mask(name) || undefined,
        pinned: pinned ?? note.pinned,
      }));
      changed();
    },
    removeCapture: ({ captureId }) => workspace.removals.removeCapture(captureId),
    async startNewCapture({ serverId }) {
      const server = await workspace.server(serverId);
      const wasConnected = server.connection?.session !== undefined;
      await server.dispose();
      changed();
      if (wasConnected) await server.connect();
    },
    getLimits: () => limits,
    setLimits(typed) {
      saveLimits(dataFolder, typed);
      captures.prune();
      changed();
    },
  };
}
