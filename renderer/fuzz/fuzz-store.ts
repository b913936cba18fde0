// Each tool's last try of many inputs.
import { create } from 'zustand';
import type { Problem } from '../../shared/failure.ts';
import type { FuzzReport } from '../../shared/fuzz.ts';
import type { Input } from '../../shared/ipc.ts';
import { JsonNode, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import type { Stamp } from '../../shared/stamp.ts';
import { ask, problemOf } from '../bridge.ts';
import {
  inputOf,
  jsonOf,
  keyOf,
  loadArguments,
  runSelected,
  switchView,
  type Tool,
  useTools,
} from '../tools/tools-store.ts';
import { act, closeDialog, showServer } from '../workbench/app-store.ts';

export const FUZZ_DIALOG = 'many inputs';
const PROGRESS_INTERVAL = 200;

export type FuzzChoices = Omit<Input<'fuzzTool'>, 'serverId' | 'name'>;

interface Fuzzing {
  choices: FuzzChoices;
  running?: boolean;
  report?: FuzzReport;
  stamp?: Stamp;
  problem?: Problem;
}

export const useFuzzing = create<Partial<Record<string, Fuzzing>>>(() => ({}));

export async function startFuzzing(tool: Tool, choices: FuzzChoices): Promise<void> {
  const { serverId, name } = tool;
  const put = (state: Partial<Fuzzing>): void => useFuzzing.setState({ [keyOf(tool)]: { choices, ...state } });
  let running = true;
  put({ running });
  const timer = setInterval(
    () => void act('getFuzzProgress', { serverId }).then((report) => running && put({ running, report })),
    PROGRESS_INTERVAL,
  );
  const outcome = await ask('fuzzTool', { serverId, name, ...choices }).catch((error: unknown) => ({
    problem: problemOf(error),
  }));
  running = false;
  clearInterval(timer);
  put(outcome ?? {});
}

export function runFinding(tool: Tool, toolArguments: string): Promise<void> {
  closeDialog();
  showServer(tool.serverId, 'tools');
  loadArguments(tool, toolArguments);
  return runSelected(tool.serverId);
}

/** What the user has typed stays. */
export async function fillIn(tool: Tool): Promise<void> {
  const example = await act('makeExample', { schema: tool.inputSchema });
  const typed = jsonOf(tool, inputOf(useTools.getState(), tool));
  if (example === undefined) return;
  // Going to the form is refused for broken JSON, with the reason.
  if (jsonObjectProblem(typed)) return switchView(tool, 'form');
  const kept = [...JsonNode.of(typed).members].filter(([, { raw }]) => !/^(""|\[\s*\]|\{\s*\})$/.test(raw));
  const members = [...JsonNode.of(example).members, ...kept].map(([name, { raw }]) => [name, raw] as const);
  loadArguments(tool, jsonObject(new Map(members)));
}
