// The script in view, and the run that the main process holds.
import { create } from 'zustand';
import type { Problem } from '../../shared/failure.ts';
import type { Comparison, ScriptEdit } from '../../shared/requests/scripts.ts';
import type { RunState, ScriptSummary, ShownScript } from '../../shared/scripts.ts';
import { ask, bridge, problemOf } from '../bridge.ts';
import { act, openDialog, show, useApp } from '../workbench/app-store.ts';

export interface CallToSave {
  /** Where it was taken from, unless from a form. */
  captureId?: string;
  /** Absent for a call from an earlier capture. */
  serverId?: string;
  method: string;
  params: string;
  /** With these, the `uri` in `params` is a template. */
  variables?: [string, string][];
}

export type ScriptDialog =
  | { kind: 'save'; call: CallToSave }
  | { kind: 'comparison'; comparison: Comparison }
  | { kind: 'details' | 'launches' | 'remove' };

interface ScriptsState {
  scripts: ScriptSummary[];
  /** The one last looked at. */
  script?: ShownScript;
  selected: number;
  /** The selected step is new, and its title is to be typed next. */
  wantsTitle?: boolean;
  run?: RunState;
  /** Whether a presentation answers from the rehearsal. */
  fromRecording: boolean;
  dialog?: ScriptDialog;
}

export const useScripts = create<ScriptsState>(() => ({ scripts: [], selected: 0, fromRecording: false }));

/** Settles once every edit so far has been made. */
let editing: Promise<unknown> = Promise.resolve();

export function viewedScript(): ShownScript | undefined {
  const [{ viewing }, { script }] = [useApp.getState(), useScripts.getState()];
  return viewing?.kind === 'script' && viewing.id === script?.id ? script : undefined;
}

export function isPresenting({ run }: ScriptsState): boolean {
  return run?.purpose === 'presentation' && run.active;
}

export function isRunnable(script: ShownScript): boolean {
  return script.trusted && script.steps.length > 0;
}

export async function loadScript(scriptId: string): Promise<void> {
  const script = await act('getScript', { scriptId });
  if (script && useApp.getState().viewing?.id === scriptId)
    useScripts.setState((last) => ({
      script,
      selected: last.script?.id === scriptId ? Math.max(0, Math.min(last.selected, script.steps.length - 1)) : 0,
    }));
}

async function loadScripts(): Promise<void> {
  const scripts = await ask('listScripts', undefined);
  useScripts.setState({ scripts });
  const { viewing } = useApp.getState();
  if (viewing?.kind === 'script' && scripts.some(({ id }) => id === viewing.id)) await loadScript(viewing.id);
}

async function loadRun(): Promise<void> {
  useScripts.setState({ run: await ask('getRun', undefined) });
}

export function followScripts(): () => void {
  void Promise.all([loadScripts(), loadRun()]);
  const stops = [
    bridge.on('scriptsChanged', () => void loadScripts()),
    bridge.on('scriptRunChanged', () => void loadRun()),
  ];
  return () => stops.forEach((stop) => stop());
}

export function openScriptDialog(dialog: ScriptDialog): void {
  useScripts.setState({ dialog });
  openDialog('scripts');
}

export function showComparison(comparison: Comparison | undefined): void {
  if (comparison) openScriptDialog({ kind: 'comparison', comparison });
}

export async function openScript(path?: string): Promise<void> {
  const id = await act('openScript', { path });
  if (id) show('script', id);
}

export async function openTour(): Promise<void> {
  const id = await act('openTour', undefined);
  if (!id) return;
  show('script', id);
  await loadScript(id);
  await present(id, false);
}

/** Gives the reason, if the edit was refused. */
export function editScript(scriptId: string, edit: ScriptEdit): Promise<Problem | undefined> {
  // Sent at once, since the window may be closing. The main process keeps the order.
  const done = ask('editScript', { scriptId, version: useScripts.getState().script?.version ?? '', edit })
    .then(() => undefined, problemOf)
    .finally(() => loadScript(scriptId));
  editing = Promise.all([editing, done]);
  return done;
}

/** For edits that have no field to show a refusal under. */
export async function applyEdit(scriptId: string, edit: ScriptEdit): Promise<void> {
  await editsSaved();
  const problem = await editScript(scriptId, edit);
  if (problem) useApp.setState({ problem });
  else if (edit.action === 'move') useScripts.setState({ selected: edit.to });
  else if (edit.action === 'add slide') useScripts.setState({ selected: edit.index, wantsTitle: true });
}

/** A field is saved when it loses the focus, which a key alone would not bring about. */
async function editsSaved(): Promise<void> {
  if (document.activeElement?.matches('input, textarea')) (document.activeElement as HTMLElement).blur();
  await editing;
}

export async function runScript(scriptId: string, purpose: 'rehearsal' | 'check'): Promise<void> {
  await editsSaved();
  await act('runScript', { scriptId, purpose });
}

export async function runSelectedStep(scriptId: string): Promise<void> {
  await editsSaved();
  const { script, selected } = useScripts.getState();
  const key = script?.steps[selected]?.key;
  if (key) await act('runStep', { scriptId, key, source: 'live' });
}

export async function runUnconfined(scriptId: string, key: string): Promise<void> {
  try {
    await ask('allowUnconfined', { scriptId, key });
    await ask('runStep', { scriptId, key, source: 'live' });
  } catch (error) {
    useApp.setState({ problem: problemOf(error) });
  }
}

export async function present(scriptId: string, fromRecording: boolean, withNotes = false): Promise<void> {
  await editsSaved();
  useScripts.setState({ fromRecording });
  await act('startPresenting', { scriptId, live: !fromRecording });
  if (withNotes) await act('toggleNotes', undefined);
}
