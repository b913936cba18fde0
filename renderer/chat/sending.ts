import { create } from 'zustand';
import { ask } from '../bridge.ts';
import { openViews } from '../mcp-apps/open-views.ts';
import { useApp } from '../workbench/app-store.ts';

/** Outlives the page, so that a look at Traffic loses nothing. */
export const useDraft = create(() => ({ text: '', leftOut: [] as string[] }));

/** Sends the user's message or an App's, with each context that the chat's open Apps have given since the last. */
export async function sendMessage(text: string): Promise<void> {
  const serverIds = useApp
    .getState()
    .servers.flatMap(({ session, profile: { id } }) =>
      session && !useDraft.getState().leftOut.includes(id) ? id : [],
    );
  const waiting = [...openViews.values()].flatMap((view) => {
    const { chat, context, closed } = view.state;
    return chat && context && !context.isSent && !closed ? { view, context, item: chat.item } : [];
  });
  await ask('sendChat', {
    text,
    serverIds,
    contexts: waiting.map(({ item, context }) => ({ item, text: context.text })),
  });
  for (const { view, context } of waiting)
    if (view.state.context === context) view.set({ context: { ...context, isSent: true } });
}
