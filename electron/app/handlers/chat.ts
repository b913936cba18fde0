import type { CHAT_REQUESTS } from '../../../shared/requests/chat.ts';
import type { Chat } from '../../workspace/chat.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function chatHandlers({ workspace }: HandlerContext): HandlersFor<typeof CHAT_REQUESTS> {
  let loading: Promise<Chat> | undefined;
  const chat = (): Promise<Chat> =>
    (loading ??= import('../../workspace/chat.ts').then((loaded) => new loaded.Chat(workspace)));
  return {
    getChat: async () => (await chat()).state,
    async setModel({ key, ...settings }) {
      await (await chat()).model.set(settings, key);
      (await chat()).changed();
    },
    sendChat: async ({ text, serverIds, contexts }) => (await chat()).send(text, serverIds, contexts),
    stopChat: async () => (await chat()).stop(),
    clearChat: async () => (await chat()).clear(),
    decideCall: async ({ item, decision }) => (await chat()).decide(item, decision),
    disallowTool: async ({ serverId, tool }) => (await chat()).disallow(serverId, tool),
    getSentRequest: async ({ request }) => (await chat()).sentRequest(request),
    draftSample: async ({ serverId, id }) => (await chat()).draft(serverId, id),
  };
}
