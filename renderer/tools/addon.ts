// What another feature adds to the Tools tab. Each folder that has something exports it from tool-addon.tsx.
import { type ComponentType, createContext } from 'react';
import type { ServerState, ToolSummary } from '../../shared/servers.ts';
import type { Run, Tool } from './tools-store.ts';

export interface ToolAddon {
  AboveList?: ComponentType<{ server: ServerState }>;
  RowIcon?: ComponentType<{ serverId: string; tool: ToolSummary }>;
  /** Stands beside the Run button. */
  Action?: ComponentType<{ server: ServerState; tool: Tool }>;
  /** Shown from the moment a call starts. */
  AboveResult?: ComponentType<{ server: ServerState; tool: Tool; run: Run }>;
  /** Shown below a result that has no stack trace. */
  WithoutTrace?: ComponentType<{ server: ServerState; run: Run }>;
}

/** The shell provides them, so that this folder imports none of those that add to it. */
export const ToolAddons = createContext<ToolAddon[]>([]);
