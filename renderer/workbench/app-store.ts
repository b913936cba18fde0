// The main process's state, and what the user is looking at.
import { create } from 'zustand';
import type { Problem } from '../../shared/failure.ts';
import type { Input, Operation, Output } from '../../shared/ipc.ts';
import type { AppState, ServerState } from '../../shared/servers.ts';
import { ask, bridge, problemOf } from '../bridge.ts';

interface Shell extends AppState {
  viewing?: { /** `server`, or a kind of page. */ kind: string; id: string };
  tabs: Partial<Record<string, string>>;
  dialog?: string;
  /** The last action that failed. */
  problem?: Problem;
  /** What to know of the web page just exported. It goes when the user looks at something else. */
  exportAdvice?: string;
}

export const useApp = create<Shell>(() => ({ servers: [], detached: [], captures: [], notices: [], tabs: {} }));

function receive(state: AppState): void {
  useApp.setState(({ spotlight, viewing }) => ({
    ...state,
    viewing: state.spotlight && state.spotlight.turn !== spotlight?.turn ? state.spotlight : viewing,
  }));
}

export async function followAppState(): Promise<void> {
  bridge.on('state', receive);
  await refreshState();
}

export async function refreshState(): Promise<void> {
  receive(await ask('getState', undefined));
}

/** The first server stands in when nothing was chosen, or the chosen one is gone. */
export function viewedServer({ viewing, servers }: Shell): ServerState | undefined {
  return viewing && viewing.kind !== 'server'
    ? undefined
    : (servers.find(({ profile }) => profile.id === viewing?.id) ?? servers[0]);
}

export function showServer(id: string, tab?: string): void {
  useApp.setState(({ tabs }) => ({ viewing: { kind: 'server', id }, tabs: tab ? { ...tabs, [id]: tab } : tabs }));
}

export function show(kind: string, id: string): void {
  useApp.setState({ viewing: { kind, id } });
}

export function adviseOnExport(exported: string, warning = ''): void {
  const advice = `Exported to ${exported}. Look through it before you send it: pictures are not masked.`;
  useApp.setState({ exportAdvice: `${advice}\n${warning}`.trim() });
}

export function openDialog(dialog: string): void {
  useApp.setState({ dialog });
}

export function closeDialog(): void {
  useApp.setState({ dialog: undefined });
}

/** What `problem` came from. Once the same action works, its failure is no longer news. */
let failed: { action: string; problem: Problem } | undefined;

/** Like `ask`, for actions whose failure has no better place to be shown than the top of the window. */
export async function act<Name extends Operation>(name: Name, input: Input<Name>): Promise<Output<Name> | undefined> {
  const earlier = failed;
  const action = (): string => JSON.stringify([name, input]);
  try {
    const output = await ask(name, input);
    if (earlier && earlier.problem === useApp.getState().problem && earlier.action === action())
      useApp.setState({ problem: undefined });
    return output;
  } catch (error) {
    failed = { action: action(), problem: problemOf(error) };
    useApp.setState({ problem: failed.problem });
    return undefined;
  }
}
