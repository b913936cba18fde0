import * as z from 'zod';
import { CATALOG_LISTS, type Completions, type ListNotes, type PastRun, type TaskSummary } from '../catalog.ts';
import type { Problem } from '../failure.ts';
import type { ShownQuestion } from '../questions.ts';
import type { CallOutcome, ToolSummary } from '../servers.ts';
import { server } from './fields.ts';

const text = z.string();
const pairs = z.array(z.tuple([text, text]));
const tool = server.extend({ name: text });
const list = server.extend({ kind: z.enum(CATALOG_LISTS) });
/** Names the request, for its progress and for `cancelCall`. */
const call = { callId: text.optional() };
const resource = server.extend({ uri: text, variables: pairs.optional() });
const task = server.extend({ taskId: text });
const question = server.extend({ id: z.int() });

export const FEATURE_REQUESTS = {
  listTools: server,
  refreshTools: server,
  getTool: tool,
  callTool: tool.extend({ callId: text, toolArguments: text, meta: text.optional(), asTask: z.boolean().optional() }),
  cancelCall: server.extend({ callId: text }),
  listPastRuns: tool,
  getPastOutcome: server.extend({ callId: text }),
  clearPastRuns: tool,

  listItems: list,
  refreshList: list,
  getItem: list.extend({ key: text }),
  getListNotes: list,
  acceptListChanges: list,
  getIcon: server.extend({ kind: z.enum([...CATALOG_LISTS, 'server']), key: text, theme: z.enum(['light', 'dark']) }),
  allowIconSites: server.extend({ sites: z.array(text) }),

  readResource: resource.extend(call),
  watchResource: resource.extend({ on: z.boolean() }),
  getPrompt: server.extend({ ...call, name: text, promptArguments: text }),
  readSkill: server.extend({ ...call, uri: text, file: text }),
  complete: server.extend({
    kind: z.enum(['prompts', 'templates', 'skills']),
    key: text,
    argument: text,
    typed: pairs,
  }),
  describeSession: server,

  listTasks: server,
  refreshTasks: server,
  cancelTask: task,
  getTaskResult: task.extend(call),

  getQuestion: question,
  acceptQuestion: question.extend({ json: text.optional() }),
  refuseQuestion: question.extend({ action: z.enum(['decline', 'cancel']) }),
  openQuestionPage: question,
};

export interface FeatureResults {
  listTools: { tools: ToolSummary[]; problem?: Problem };
  /** The definition, as JSON text. So is an item. */
  getTool: string;
  callTool: CallOutcome;
  /** The masked URI of a subscription that was started. */
  watchResource: string | undefined;
  listPastRuns: PastRun[];
  getPastOutcome: CallOutcome;
  /** An `ItemSummary[]` as JSON text, which crosses to the window many times faster than its objects would. */
  listItems: { items: string; problem?: Problem };
  getItem: string;
  getListNotes: ListNotes;
  /** A data: URI. */
  getIcon: string | undefined;
  readResource: CallOutcome;
  getPrompt: CallOutcome;
  readSkill: CallOutcome;
  complete: Completions;
  /** `json` is what `porthole info --json` prints. */
  describeSession: { json: string; iconSites: string[] };
  listTasks: TaskSummary[];
  getTaskResult: CallOutcome;
  getQuestion: ShownQuestion;
  openQuestionPage: true;
}
