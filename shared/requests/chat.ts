import * as z from 'zod';
import { type ChatState, PROVIDER_NAMES, type SentRequest } from '../chat.ts';
import { nothing, position, server } from './fields.ts';

export const modelSettings = z.object({ name: z.string(), provider: z.enum(PROVIDER_NAMES), url: z.string() });

export const CHAT_REQUESTS = {
  getChat: nothing,
  /** Without `key`, the address keeps the key that it has. An empty one removes it. */
  setModel: modelSettings.extend({ key: z.string().optional() }),
  /** Answers once the message is taken. The reply comes as changes. */
  sendChat: z.object({
    text: z.string().min(1),
    serverIds: z.array(z.string()),
    contexts: z.array(z.object({ item: position, text: z.string() })).optional(),
  }),
  stopChat: nothing,
  clearChat: nothing,
  decideCall: z.object({ item: position, decision: z.enum(['once', 'always', 'refuse']) }),
  disallowTool: server.extend({ tool: z.string() }),
  getSentRequest: z.object({ request: position }),
  draftSample: server.extend({ id: z.int() }),
};

export interface ChatResults {
  getChat: ChatState;
  getSentRequest: SentRequest;
  /** A sampling result, as JSON. */
  draftSample: string;
}
