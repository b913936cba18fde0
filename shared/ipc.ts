// The whole contract between the window and the main process. The renderer imports only its types.
import * as z from 'zod';
import type { Problem } from './failure.ts';
import { GROUPS } from './filter.ts';
import { profileSchema, storedId, type Profile } from './profile.ts';
import type { AppState, CallOutcome, Preview, ToolSummary } from './servers.ts';
import type { Detail, Outline, RowPage, TextPage } from './traffic.ts';

const nothing = z.undefined();
const position = z.int().nonnegative();
const server = z.object({ serverId: storedId });
const locator = z.object({ captureId: storedId, entry: position, at: z.array(position).min(1).max(64) });
const view = z.object({ captureId: storedId, query: z.string().max(10_000), groups: z.array(z.enum(GROUPS)) });

export const REQUESTS = {
  getState: nothing,
  dismissNotices: nothing,
  addServer: z.object({ pasted: z.string().max(1_000_000) }),
  addDemo: z.object({ transport: z.enum(['stdio', 'http']) }),
  saveProfile: profileSchema,
  previewProfile: profileSchema,
  removeServer: server,
  /** `fresh` forgets a known session id; `sessionId` resumes that one. */
  connect: server.extend({ sessionId: z.string().optional(), fresh: z.boolean().optional() }),
  disconnect: server,
  detach: server,
  dropStream: server,
  retryStreams: server,
  forgetSession: z.object({ sessionId: z.string() }),
  revealSecret: server.extend({ name: z.string() }),
  listTools: server,
  refreshTools: server,
  getTool: server.extend({ name: z.string() }),
  callTool: server.extend({ callId: z.string(), name: z.string(), toolArguments: z.string() }),
  cancelCall: server.extend({ callId: z.string() }),
  /** Without `start`, the last rows. */
  getRows: view.extend({ start: position.optional(), count: position.max(500) }),
  getDetail: z.object({ captureId: storedId, entry: position }),
  getOutline: locator.extend({ from: position }),
  getText: locator.extend({ page: position }),
  copyValue: locator,
  copyText: z.object({ text: z.string() }),
  chooseCapture: nothing,
  choosePath: z.object({ kind: z.enum(['file', 'folder']) }),
};

export type Operation = keyof typeof REQUESTS;
export type Input<Name extends Operation> = z.output<(typeof REQUESTS)[Name]>;

interface Results {
  getState: AppState;
  addServer: { serverId: string };
  addDemo: { serverId: string };
  /** As stored: typed secrets have become references. */
  saveProfile: Profile;
  previewProfile: Preview;
  revealSecret: string;
  listTools: { tools: ToolSummary[]; problem?: Problem };
  /** The definition, as JSON text. */
  getTool: string;
  callTool: CallOutcome;
  getRows: RowPage;
  getDetail: Detail;
  getOutline: Outline;
  getText: TextPage;
  choosePath: string | undefined;
}

export type Output<Name extends Operation> = Name extends keyof Results ? Results[Name] : void;

/** Errors cross as data, because a thrown one keeps only its message. */
export type Answer<Value> = { value: Value; problem?: undefined } | { problem: Problem };

export interface Events {
  state: AppState;
  /** The ids of captures that have grown, or whose search has moved on. */
  traffic: string[];
}

export interface Bridge {
  request<Name extends Operation>(name: Name, input: Input<Name>): Promise<Answer<Output<Name>>>;
  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): () => void;
}
