// What is listed and selected in the Resources, Prompts and Skills tabs, what is typed there, and the last results.
import { create } from 'zustand';
import type { ItemSummary } from '../../shared/catalog.ts';
import type { Problem } from '../../shared/failure.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask, problemOf } from '../bridge.ts';
import { cancelRun, finishRun, isRunning, newRun, type RequestRun } from '../content/run.ts';
import { act } from '../workbench/app-store.ts';
import { afterConnectRequest } from '../workbench/connecting.ts';
import {
  type CatalogTabId,
  fieldsOfItem,
  type Item,
  type ItemList,
  request,
  tabOf,
  TABS,
  type Values,
} from './items.ts';

export interface Row extends ItemSummary {
  kind: ItemList;
}

interface Rows {
  rows: Row[];
  problem?: Problem;
}

interface Input {
  values: Values;
  /** Set by an attempt to send it without what is required. */
  refused?: boolean;
}

export interface ItemRun extends RequestRun {
  /** What it was sent with. */
  values: Values;
}

interface Catalog {
  /** These two go by server and tab, and the others by item. */
  lists: Partial<Record<string, Rows>>;
  selected: Partial<Record<string, Item>>;
  inputs: Partial<Record<string, Input>>;
  runs: Partial<Record<string, ItemRun>>;
}

export const useCatalog = create<Catalog>(() => ({ lists: {}, selected: {}, inputs: {}, runs: {} }));

const fetched = new Map<string, { version: number; rows: Promise<Rows> }>();
const UNTOUCHED: Input = { values: new Map() };

export const placeOf = (serverId: string, tab: CatalogTabId): string => `${serverId} ${tab}`;
export const keyOf = ({ serverId, kind, key, definition }: Item): string =>
  `${serverId} ${kind}${definition === undefined ? '' : ` ${key}`}`;
export const inputOf = ({ inputs }: Catalog, item: Item): Input => inputs[keyOf(item)] ?? UNTOUCHED;

function put<Slice extends keyof Catalog>(slice: Slice, key: string, value: Catalog[Slice][string]): void {
  useCatalog.setState((catalog) => ({ [slice]: { ...catalog[slice], [key]: value } }));
}

export function selectedIn(serverId: string, tab: CatalogTabId): Item | undefined {
  return useCatalog.getState().selected[placeOf(serverId, tab)];
}

export function editValue(item: Item, name: string, value: string): void {
  const input = inputOf(useCatalog.getState(), item);
  put('inputs', keyOf(item), { ...input, values: new Map(input.values).set(name, value) });
}

export function missingIn(item: Item, values: Values): string[] {
  return fieldsOfItem(item).flatMap(({ name, required }) => (required && !values.get(name) ? name : []));
}

/** What is typed. If something is missing, that is shown instead. */
export function valuesOf(item: Item): Values | undefined {
  const { values } = inputOf(useCatalog.getState(), item);
  const refused = missingIn(item, values).length > 0;
  put('inputs', keyOf(item), { values, refused });
  return refused ? undefined : values;
}

/** `quietly` leaves the last result on view until the next one has come. */
export async function send(item: Item, values: Values | undefined, quietly = false): Promise<void> {
  const current = (): ItemRun | undefined => useCatalog.getState().runs[keyOf(item)];
  const previous = current();
  if (!values || isRunning(previous)) return;
  const run = { ...newRun(), values };
  const answer = afterConnectRequest(item.serverId, () => request(item, values, run.callId));
  if (!quietly) put('runs', keyOf(item), run);
  const finished = await finishRun(run, answer);
  if (current() === (quietly ? previous : run)) put('runs', keyOf(item), finished);
}

export function cancelRequest(item: Item): void {
  cancelRun(item.serverId, useCatalog.getState().runs[keyOf(item)]);
}

function itemOf(serverId: string, { kind, key, title }: Row, definition: string): Item {
  return { serverId, kind, key, title: kind === 'prompts' ? key : (title ?? key), definition };
}

async function select(serverId: string, row: Row): Promise<void> {
  const definition = await act('getItem', { serverId, kind: row.kind, key: row.key });
  if (definition !== undefined) put('selected', placeOf(serverId, tabOf(row)), itemOf(serverId, row, definition));
}

/** To choose a resource or a skill is to ask for it. That needs nothing of its definition, so it does not wait for it. */
export async function choose(serverId: string, row: Row, connected: boolean): Promise<void> {
  const selecting = select(serverId, row);
  const item = itemOf(serverId, row, '{}');
  if (connected && (row.kind === 'resources' || row.kind === 'skills')) await send(item, valuesOf(item));
  await selecting;
}

export function chooseUnlisted(serverId: string, tab: CatalogTabId): void {
  put('selected', placeOf(serverId, tab), { serverId, kind: tab, key: '', title: 'Another URI' });
}

export function refreshLists(serverId: string, tab: CatalogTabId): void {
  for (const kind of TABS[tab].lists) void act('refreshList', { serverId, kind });
}

async function fetchRows(serverId: string, kind: ItemList): Promise<Rows> {
  try {
    const { items, problem } = await ask('listItems', { serverId, kind });
    return { rows: (JSON.parse(items) as ItemSummary[]).map((item) => Object.assign(item, { kind })), problem };
  } catch (error) {
    return { rows: [], problem: problemOf(error) };
  }
}

/** Fetches those of a tab's lists that have a new version. */
export async function loadRows(
  { profile: { id: serverId }, lists: figures }: ServerState,
  tab: CatalogTabId,
): Promise<void> {
  const lists = await Promise.all(
    TABS[tab].lists.map((kind) => {
      const [key, { version }] = [`${serverId} ${kind}`, figures[kind]];
      const known = fetched.get(key);
      const rows = known?.version === version ? known.rows : fetchRows(serverId, kind);
      fetched.set(key, { version, rows });
      return rows;
    }),
  );
  // Templates are few, and would be lost below thousands of resources.
  const rows = lists.toReversed().flatMap((list) => list.rows);
  put('lists', placeOf(serverId, tab), { rows, problem: lists.find(({ problem }) => problem)?.problem });
  const selected = selectedIn(serverId, tab);
  if (selected && selected.definition === undefined) return;
  const row = rows.find(({ kind, key }) => kind === selected?.kind && key === selected.key) ?? rows[0];
  if (row) await select(serverId, row);
  else put('selected', placeOf(serverId, tab), undefined);
}
