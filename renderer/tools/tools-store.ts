// Tool lists, each tool's input, and each tool's last run.
import { create } from 'zustand';
import type { Problem } from '../../shared/failure.ts';
import { indentJson, JsonNode, jsonObjectProblem } from '../../shared/json.ts';
import type { CallOutcome, ToolSummary } from '../../shared/servers.ts';
import { type Field, fieldsOf } from '../../shared/tool-arguments.ts';
import { ask, problemOf } from '../bridge.ts';
import { act } from '../shell/app-store.ts';
import { formToJson, type FormValues, jsonToForm } from './form-model.ts';

export type InputView = 'form' | 'json' | 'schema';

export interface Tool {
  serverId: string;
  name: string;
  definition: string;
  description?: string;
  fields: Field[];
}

export interface ToolInput {
  view: InputView;
  values: FormValues;
  /** While it is set, the JSON is what counts rather than the form. */
  json?: string;
  /** Set by an attempt to use invalid input; faults show from then on. */
  refused?: boolean;
}

export interface Run {
  callId: string;
  startedAt: number;
  outcome?: CallOutcome;
}

interface Tools {
  lists: Partial<Record<string, { tools: ToolSummary[]; problem?: Problem }>>;
  selected: Partial<Record<string, Tool>>;
  inputs: Partial<Record<string, ToolInput>>;
  runs: Partial<Record<string, Run>>;
}

export const useTools = create<Tools>(() => ({ lists: {}, selected: {}, inputs: {}, runs: {} }));

const UNTOUCHED: ToolInput = { view: 'form', values: new Map() };

export function keyOf({ serverId, name }: Tool): string {
  return `${serverId} ${name}`;
}

export function inputOf({ inputs }: Tools, tool: Tool): ToolInput {
  return inputs[keyOf(tool)] ?? UNTOUCHED;
}

function put<Slice extends keyof Tools>(slice: Slice, key: string, value: Tools[Slice][string]): void {
  useTools.setState((tools) => ({ [slice]: { ...tools[slice], [key]: value } }));
}

export async function selectTool(serverId: string, name: string): Promise<void> {
  const definition = await act('getTool', { serverId, name });
  if (definition === undefined) return;
  const node = JsonNode.of(definition);
  put('selected', serverId, {
    serverId,
    name,
    definition,
    description: node.get('description')?.string,
    fields: fieldsOf(node.get('inputSchema')),
  });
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
  put('inputs', keyOf(tool), { ...inputOf(useTools.getState(), tool), ...change });
}

export function switchView(tool: Tool, view: InputView): void {
  const { json, values } = inputOf(useTools.getState(), tool);
  if (view === 'json') return editInput(tool, { view, json: json ?? indentJson(formToJson(tool.fields, values).json) });
  if (view === 'schema' || json === undefined) return editInput(tool, { view });
  // Invalid JSON stays as typed, since the form could not hold it.
  editInput(
    tool,
    jsonObjectProblem(json)
      ? { view: 'json', refused: true }
      : { view, json: undefined, values: jsonToForm(tool.fields, json) },
  );
}

export async function runSelected(serverId: string): Promise<void> {
  const tools = useTools.getState();
  const tool = tools.selected[serverId];
  const previous = tool && tools.runs[keyOf(tool)];
  if (!tool || (previous && !previous.outcome)) return;
  const { json, values } = inputOf(tools, tool);
  const form = formToJson(tool.fields, values);
  if (json === undefined ? form.faults.size > 0 : jsonObjectProblem(json))
    return editInput(tool, { view: json === undefined ? 'form' : 'json', refused: true });
  const run = { callId: crypto.randomUUID(), startedAt: Date.now() };
  const answer = ask('callTool', { serverId, callId: run.callId, name: tool.name, toolArguments: json ?? form.json });
  put('runs', keyOf(tool), run);
  put('runs', keyOf(tool), {
    ...run,
    outcome: await answer.catch((error: unknown) => ({ took: 0, problem: problemOf(error) })),
  });
}

export function cancelSelected(serverId: string): void {
  const { selected, runs } = useTools.getState();
  const run = selected[serverId] && runs[keyOf(selected[serverId])];
  if (run) void act('cancelCall', { serverId, callId: run.callId });
}
