// Tool lists, each tool's input, and each tool's last run.
import { create } from 'zustand';
import { MASKED } from '../../shared/entries.ts';
import type { Problem } from '../../shared/failure.ts';
import type { Input } from '../../shared/ipc.ts';
import { indentJson, JsonNode, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import type { ToolSummary } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { cancelRun, finishRun, isRunning, newRun, type RequestRun, withContent } from '../content/run.ts';
import { type Draft, draftOf, readForm } from '../forms/draft.ts';
import { act } from '../workbench/app-store.ts';
import { afterConnectRequest } from '../workbench/connecting.ts';

export type InputView = 'form' | 'json' | 'schema';

export const INPUT_VIEWS: { id: InputView; label: string }[] = [
  { id: 'form', label: 'Form' },
  { id: 'json', label: 'JSON' },
  { id: 'schema', label: 'Schema' },
];

export interface Tool {
  serverId: string;
  name: string;
  definition: string;
  description?: string;
  inputSchema: string;
  outputSchema?: string;
}

export interface ToolInput {
  view: InputView;
  draft?: Draft;
  /** The schema that the draft was made for. */
  schema?: string;
  /** Until the form is edited again, the JSON is what counts, down to its order and repeats of keys. */
  json?: string;
  /** The call's `_meta`, as typed. Its box shows while this is set. */
  meta?: string;
  /** Grows when the arguments are replaced from outside, so that the editor starts afresh. */
  loads?: number;
  /** Counts attempts to use invalid input. Faults show from the first on. */
  refused?: number;
}

export interface Run extends RequestRun {
  toolArguments: string;
}

interface Tools {
  lists: Partial<Record<string, { tools: ToolSummary[]; problem?: Problem }>>;
  selected: Partial<Record<string, Tool>>;
  inputs: Partial<Record<string, ToolInput>>;
  runs: Partial<Record<string, Run>>;
}

export const useTools = create<Tools>(() => ({ lists: {}, selected: {}, inputs: {}, runs: {} }));

const UNTOUCHED: ToolInput = { view: 'form' };

export function keyOf({ serverId, name }: Pick<Tool, 'serverId' | 'name'>): string {
  return `${serverId} ${name}`;
}

export function inputOf({ inputs }: Tools, tool: Tool): ToolInput {
  return inputs[keyOf(tool)] ?? UNTOUCHED;
}

function put<Slice extends keyof Tools>(slice: Slice, key: string, value: Tools[Slice][string]): void {
  useTools.setState((tools) => ({ [slice]: { ...tools[slice], [key]: value } }));
}

export async function selectTool(serverId: string, name: string): Promise<void> {
  const untouched = (): boolean => !useTools.getState().inputs[keyOf({ serverId, name })];
  const [definition, pastRuns] = await Promise.all([
    act('getTool', { serverId, name }),
    untouched() ? act('listPastRuns', { serverId, name }) : undefined,
  ]);
  if (definition === undefined) return;
  const node = JsonNode.of(definition);
  const inputSchema = node.get('inputSchema')?.raw ?? '{}';
  const [description, outputSchema] = [node.get('description')?.string, node.get('outputSchema')?.raw];
  const tool = { serverId, name, definition, description, inputSchema, outputSchema };
  const { toolArguments: last, meta } = pastRuns?.[0] ?? {};
  if (last !== undefined && untouched())
    editInput(tool, { draft: draftOf(inputSchema, withoutSecrets(last)), meta: meta && withoutSecrets(meta) });
  carryOver(tool);
  put('selected', serverId, tool);
}

/** Undefined for a text that holds a placeholder. An item of a list is left empty, so that the others keep their places. */
function withoutPlaceholders(node: JsonNode): string | undefined {
  if (node.raw.search(MASKED) === -1) return node.raw;
  if (node.type === 'array') return `[${node.items.map((item) => withoutPlaceholders(item) ?? '""').join(',')}]`;
  if (node.type !== 'object') return undefined;
  return jsonObject(
    [...node.members].flatMap(([name, value]) => {
      const kept = name.search(MASKED) === -1 ? withoutPlaceholders(value) : undefined;
      return kept === undefined ? [] : [[name, kept] as const];
    }),
  );
}

/** Stored arguments have placeholders for their secrets, which must not be sent in their place. */
function withoutSecrets(json: string): string {
  return withoutPlaceholders(JsonNode.of(json)) ?? '{}';
}

/** A draft fits only the schema that it was made for. When that changes, the values go over by way of JSON. */
function carryOver(tool: Tool): void {
  const { draft, schema } = inputOf(useTools.getState(), tool);
  if (draft && schema !== undefined && schema !== tool.inputSchema)
    editInput(tool, { draft: draftOf(tool.inputSchema, readForm(schema, draft).json) });
}

export async function loadTools(serverId: string): Promise<void> {
  const list = await act('listTools', { serverId });
  put('lists', serverId, list);
  const selected = useTools.getState().selected[serverId];
  const tool = list?.tools.find(({ name }) => name === selected?.name) ?? list?.tools[0];
  if (tool) await selectTool(serverId, tool.name);
  else put('selected', serverId, undefined);
}

export function editInput(tool: Tool, change: Partial<ToolInput>): void {
  put('inputs', keyOf(tool), { ...inputOf(useTools.getState(), tool), ...change, schema: tool.inputSchema });
}

export function switchView(tool: Tool, view: InputView): void {
  const { json, draft, refused = 0 } = inputOf(useTools.getState(), tool);
  if (view !== 'form' || json === undefined) return editInput(tool, { view });
  // Invalid JSON stays as typed, since the form could not hold it.
  if (jsonObjectProblem(json)) editInput(tool, { view: 'json', refused: refused + 1 });
  else editInput(tool, { view, draft: draft ?? draftOf(tool.inputSchema, json) });
}

export function jsonOf(tool: Tool, { json, draft }: ToolInput): string {
  return json ?? indentJson(readForm(tool.inputSchema, draft).json);
}

function replaceInput(tool: Tool, json: string | undefined, draft: Draft | undefined): void {
  const { loads = 0 } = inputOf(useTools.getState(), tool);
  editInput(tool, { json, draft, refused: 0, loads: loads + 1 });
}

/** `json` is a valid object. */
export function loadArguments(tool: Tool, json: string): void {
  replaceInput(tool, indentJson(json), draftOf(tool.inputSchema, json));
}

/** Takes the masked input of an earlier call. */
export function loadCall(tool: Tool, toolArguments: string, meta: string | undefined): void {
  loadArguments(tool, withoutSecrets(toolArguments));
  editInput(tool, { meta: meta && withoutSecrets(meta) });
}

export function clearArguments(tool: Tool): void {
  replaceInput(tool, undefined, undefined);
}

/** The arguments as they stand. If they have faults, these are shown instead, unless the user sends them `anyway`. */
function argumentsOf(tool: Tool, anyway = false): string | undefined {
  const { view, json, draft, refused = 0 } = inputOf(useTools.getState(), tool);
  const form = json === undefined ? readForm(tool.inputSchema, draft) : undefined;
  // The JSON view sends what it shows.
  if (form ? anyway || view === 'json' || form.faults.size === 0 : !jsonObjectProblem(json ?? ''))
    return json ?? form?.json;
  editInput(tool, { view: form ? 'form' : 'json', refused: refused + 1 });
  return undefined;
}

export function metaProblem({ meta }: ToolInput): string | undefined {
  return meta?.trim() ? jsonObjectProblem(meta) : undefined;
}

/** The arguments and `_meta` as they stand, unless either has faults to show. */
export function callInputOf(tool: Tool, anyway = false): { toolArguments: string; meta?: string } | undefined {
  const toolArguments = argumentsOf(tool, anyway);
  if (toolArguments === undefined) return undefined;
  const input = inputOf(useTools.getState(), tool);
  if (!metaProblem(input)) return { toolArguments, meta: input.meta?.trim() || undefined };
  editInput(tool, { refused: (input.refused ?? 0) + 1 });
  return undefined;
}

export async function showRun(tool: Pick<Tool, 'serverId' | 'name'>, run: Run): Promise<void> {
  put('runs', keyOf(tool), await withContent(run));
}

export async function runSelected(
  serverId: string,
  { anyway, ...extra }: Partial<Input<'callTool'>> & { anyway?: boolean } = {},
): Promise<void> {
  const { selected, runs } = useTools.getState();
  const tool = selected[serverId];
  const input = tool && !isRunning(runs[keyOf(tool)]) ? callInputOf(tool, anyway) : undefined;
  if (!tool || !input) return;
  const run = { ...newRun(), toolArguments: input.toolArguments };
  const answer = afterConnectRequest(serverId, () =>
    ask('callTool', { serverId, callId: run.callId, name: tool.name, ...input, ...extra }),
  );
  put('runs', keyOf(tool), run);
  put('runs', keyOf(tool), await finishRun(run, answer));
}

export function cancelSelected(serverId: string): void {
  const { selected, runs } = useTools.getState();
  cancelRun(serverId, selected[serverId] && runs[keyOf(selected[serverId])]);
}
