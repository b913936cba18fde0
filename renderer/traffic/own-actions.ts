// The actions that Traffic itself offers.
import { Columns2, GitCompareArrows, Globe, Pin, PinOff, Repeat, SquareTerminal } from 'lucide-react';
import { GROUPS } from '../../shared/filter.ts';
import type { ExportFormat } from '../../shared/traffic.ts';
import { act, adviseOnExport } from '../workbench/app-store.ts';
import type { Action, ChosenEntry, ShownCapture } from './entry-actions.ts';
import { appliedQuery, type Comparable, openTrafficDialog, say, useTraffic } from './traffic-store.ts';

const FIRST_DRAFT = '{\n  "jsonrpc": "2.0",\n  "id": 1,\n  "method": "tools/list"\n}';
const USUAL_REPEATS = 100;

const wasSent = ({ row }: ChosenEntry): boolean => row.dir === 'out' && row.kind !== 'http' && row.note !== 'app';
const isOwnRequest = (entry: ChosenEntry): boolean => wasSent(entry) && entry.row.kind === 'request';

export function composeMessage({ captureId, server }: ShownCapture): void {
  openTrafficDialog({
    kind: 'send',
    captureId,
    serverId: server?.profile.id,
    text: FIRST_DRAFT,
    exact: false,
    times: 1,
  });
}

async function resend({ captureId, row, server }: ChosenEntry, times: number): Promise<void> {
  const text = await act('getDraft', { captureId, entry: row.entry });
  const exact = row.method === undefined;
  if (text !== undefined)
    openTrafficDialog({ kind: 'send', captureId, serverId: server?.profile.id, text, exact, times });
}

async function copyAs(program: 'curl' | 'porthole', { captureId, row }: ChosenEntry): Promise<void> {
  const command = await act('copyAsCommand', { captureId, entry: row.entry, program });
  if (command) say(`Copied as a ${program} command.${command.masked ? ' Its secrets are masked: fill them in.' : ''}`);
}

async function comparable({ captureId, row: { entry, label, number } }: ChosenEntry): Promise<Comparable | undefined> {
  const text = await act('getComparable', { captureId, entry });
  return text === undefined ? undefined : { captureId, entry, text, title: `${label}, entry ${number}` };
}

function isMarked({ captureId, row }: ChosenEntry): boolean {
  const { marked } = useTraffic.getState();
  return marked?.captureId === captureId && marked.entry === row.entry;
}

const pin = (pinned: boolean): Pick<Action<ChosenEntry>, 'appliesTo' | 'run'> => ({
  appliesTo: ({ row }) => row.pinned !== pinned,
  run: ({ captureId, row }) => act('pinEntry', { captureId, number: row.number, pinned }),
});

export const ENTRY_ACTIONS: Action<ChosenEntry>[] = [
  { title: 'Edit and resend', appliesTo: wasSent, run: (entry) => resend(entry, 1) },
  { title: 'Repeat this request', Icon: Repeat, appliesTo: isOwnRequest, run: (entry) => resend(entry, USUAL_REPEATS) },
  { title: 'Pin this entry', Icon: Pin, ...pin(true) },
  { title: 'Unpin this entry', Icon: PinOff, ...pin(false) },
  {
    title: 'Mark for comparison',
    Icon: Columns2,
    async run(entry) {
      const marked = await comparable(entry);
      if (!marked) return;
      useTraffic.setState({ marked });
      say('Marked. Select another entry, and compare it with this one.');
    },
  },
  {
    title: 'Compare with the marked entry',
    Icon: GitCompareArrows,
    appliesTo: (entry) => useTraffic.getState().marked !== undefined && !isMarked(entry),
    async run(entry) {
      const [before, after] = [useTraffic.getState().marked, await comparable(entry)];
      if (before && after) openTrafficDialog({ kind: 'compare', before, after });
    },
  },
  { title: 'Copy as curl', Icon: Globe, appliesTo: ({ row }) => row.overHttp, run: (entry) => copyAs('curl', entry) },
  {
    title: 'Copy as a porthole command',
    Icon: SquareTerminal,
    appliesTo: isOwnRequest,
    run: (entry) => copyAs('porthole', entry),
  },
];

async function exportAs(format: ExportFormat | 'page', filtered: boolean, { captureId }: ShownCapture): Promise<void> {
  const state = useTraffic.getState();
  const view = filtered ? { query: appliedQuery(state), groups: state.groups } : { query: '', groups: [...GROUPS] };
  const name = await (format === 'page'
    ? act('shareCapture', { captureId, ...view })
    : act('exportCapture', { captureId, format, ...view }));
  if (name === undefined) return;
  if (format === 'page') adviseOnExport(name);
  else say(`Exported to ${name}`);
}

export const CAPTURE_ACTIONS: Action<ShownCapture>[] = [
  { title: 'Export the whole capture…', run: (capture) => exportAs('capture', false, capture) },
  { title: 'Export what the filter shows…', run: (capture) => exportAs('capture', true, capture) },
  { title: 'Export what the filter shows as a web page…', run: (capture) => exportAs('page', true, capture) },
  { title: 'Export HTTP as HAR…', run: (capture) => exportAs('har', true, capture) },
  { title: 'Name or pin this capture…', run: ({ captureId }) => openTrafficDialog({ kind: 'keep', captureId }) },
  {
    title: 'Reconnect with a new capture',
    appliesTo: ({ server }) => server !== undefined,
    run: ({ server }) => server && act('startNewCapture', { serverId: server.profile.id }),
  },
  {
    title: 'Remove this capture…',
    appliesTo: ({ server }) => server === undefined,
    run: ({ captureId }) => openTrafficDialog({ kind: 'remove', captureId }),
  },
];

export const LIMITS_ACTION = { title: 'Traffic limits…', run: (): void => openTrafficDialog({ kind: 'limits' }) };
