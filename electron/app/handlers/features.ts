import { shell } from 'electron';
import type { FEATURE_REQUESTS } from '../../../shared/requests/features.ts';
import type { SavedServer } from '../../workspace/saved-server.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function featureHandlers({ workspace }: HandlerContext): HandlersFor<typeof FEATURE_REQUESTS> {
  const on =
    <Input extends { serverId: string }, Output>(handle: (server: SavedServer, input: Input) => Output) =>
    async (input: Input): Promise<Awaited<Output>> =>
      await handle(await workspace.server(input.serverId), input);
  const onceConnected = <Input extends { serverId: string; callId?: string }, Output>(
    handle: (server: SavedServer, input: Input) => Promise<Output>,
  ): ((input: Input) => Promise<Output>) =>
    on(async (server, input: Input) => {
      await server.whenConnected(input.callId);
      return handle(server, input);
    });

  return {
    listTools: on(({ toolbox }) => ({ tools: toolbox.summaries(), problem: toolbox.problem })),
    refreshTools: on((server) => server.catalog.lists.tools.refresh(server.connected().session)),
    getTool: on(({ toolbox }, { name }) => toolbox.definition(name)),
    callTool: onceConnected((server, { callId, name, toolArguments, asTask, meta }) =>
      server.callTool(callId, name, toolArguments, asTask, meta),
    ),
    cancelCall: on(({ calls }, { callId }) => calls.cancel(callId)),
    listPastRuns: on(({ toolbox }, { name }) => toolbox.pastRuns(name)),
    getPastOutcome: on((server, { callId }) => server.pastOutcome(callId)),
    clearPastRuns: on(({ toolbox }, { name }) => toolbox.clearRuns(name)),

    listItems: on(({ catalog: { lists } }, { kind }) => ({
      items: JSON.stringify(lists[kind].summaries()),
      problem: lists[kind].problem,
    })),
    refreshList: on((server, { kind }) => server.catalog.lists[kind].refresh(server.connected().session)),
    getItem: on(({ catalog }, { kind, key }) => catalog.lists[kind].definition(key)),
    getListNotes: on(({ catalog }, { kind }) => catalog.notes(kind)),
    acceptListChanges: on(({ catalog }, { kind }) => catalog.lists[kind].acceptChanges()),
    getIcon: on(({ catalog, connection }, { kind, key, theme }) => {
      const item =
        kind === 'server' ? connection?.session?.details.serverInfo : catalog.lists[kind].items.get(key)?.value;
      return item && catalog.icons.of(item, theme);
    }),
    allowIconSites: on(({ catalog, profile }, { sites }) => {
      catalog.icons.allow(sites);
      workspace.services.announce('iconsChanged', { serverId: profile.id });
    }),

    readResource: onceConnected((server, { callId, uri, variables }) => server.readResource(callId, uri, variables)),
    watchResource: on((server, request) => {
      const { catalog } = server;
      const { run, session } = server.connected();
      if (request.on) return catalog.watched.start(session, catalog.uriOf(run, request));
      catalog.watched.stop(catalog.uriOf(run, request));
      return undefined;
    }),
    getPrompt: onceConnected((server, { callId, name, promptArguments }) =>
      server.getPrompt(callId, name, promptArguments),
    ),
    readSkill: onceConnected((server, { callId, uri, file }) =>
      server.follow(callId, (run, options) => server.catalog.readSkill(run, uri, file, options)),
    ),
    complete: on((server, { kind, key, argument, typed }) =>
      server.catalog.complete(server.connected().session, { kind, key }, argument, new Map(typed)),
    ),
    describeSession: on((server) => {
      const { description, details } = server.connected().session;
      const iconSites = server.catalog.icons.unaskedSites([details.serverInfo]).map(server.masker.mask);
      return { json: server.masker.maskJson(description), iconSites };
    }),

    listTasks: on(({ tasks }) => tasks.summaries),
    refreshTasks: on((server) => server.tasks.refresh(server.connected().session)),
    cancelTask: on((server, { taskId }) => server.tasks.cancel(server.connected().session, taskId)),
    getTaskResult: onceConnected((server, { callId, taskId }) =>
      server.follow(callId, ({ session }, options) => server.tasks.result(session, taskId, options)),
    ),

    getQuestion: on(({ questions }, { id }) => questions.show(id)),
    acceptQuestion: on(({ questions }, { id, json }) => questions.accept(id, json)),
    refuseQuestion: on(({ questions }, { id, action }) => questions.refuse(id, action)),
    openQuestionPage: on(({ questions }, { id }) =>
      shell.openExternal(questions.address(id)).then(() => true as const),
    ),
  };
}
