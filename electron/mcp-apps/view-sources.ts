// The server behind a view: a saved one, one of a script, or a rehearsal.
import { Failure } from '../../shared/failure.ts';
import { JsonNode } from '../../shared/json.ts';
import type { Profile } from '../../shared/profile.ts';
import { withNamesAsInCode } from '../../shared/shared-page.ts';
import { viewUriOf } from '../../shared/views.ts';
import { type Question, questionOf } from '../../shared/capture/question.ts';
import type { Recording } from '../capture/recording.ts';
import { Matcher } from '../replay/matching.ts';
import type { OpenRehearsal } from '../scripts/open-rehearsal.ts';
import type { ScriptRun } from '../scripts/script-run.ts';
import { AudienceMasker } from '../secrets/audience-masker.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import { schemasFor } from '../secrets/password-fields.ts';
import { liveServer, refusal, type ViewSource } from './views.ts';

function endpointsBesides(own: Profile | undefined, all: Profile[]): string[] {
  const originOf = (profile: Profile | undefined): string[] =>
    profile?.transport === 'http' && URL.canParse(profile.endpoint.trim())
      ? [new URL(profile.endpoint.trim()).origin]
      : [];
  return all.flatMap(originOf).filter((origin) => !originOf(own).includes(origin));
}

interface ToolRun {
  tool: string;
  toolArguments: string;
  /** Where its result is, once it has one. */
  captureId?: string;
}

export function sourceOfTool(
  server: SavedServer,
  { tool: name, toolArguments, captureId }: ToolRun,
  all: Profile[],
): ViewSource {
  const { masker, toolbox, profile } = server;
  const tool = toolbox.listed(name)?.exact();
  const uri = viewUriOf(tool);
  if (!uri) throw new Failure('protocol', `${name} has no view.`);
  const { run, capture } = server.connected();
  return {
    uri,
    server: server.state.name,
    bodies: capture.bodies,
    beforeEnding: run.connection.beforeEnding,
    tool,
    toolArguments,
    masker,
    maskPage: masker.mask,
    timeline: run.newTimeline(),
    otherEndpoints: endpointsBesides(
      all.find(({ id }) => id === profile.id),
      all,
    ),
    ...liveServer(run, (captureId ?? capture.id) === capture.id ? 'this capture' : 'another capture'),
  };
}

/** A click that the rehearsal in use lacks is answered from the newest one that has it. */
function recordedServer(
  run: ScriptRun,
  key: string,
  inUse: OpenRehearsal,
): Pick<ViewSource, 'findSchemas' | 'findResource' | 'request'> {
  const { masker } = run.connections.setup;
  const recordingIn = (rehearsal: OpenRehearsal): Recording => rehearsal.recordingFor(key, run.loaded.script.steps);
  const recording = recordingIn(inUse);
  // A view was shown less than the rehearsal holds, as when a word is hidden, so requests are compared as it sees them.
  // In a recording that has travelled, its code is masked too.
  const asShown = <Asked extends Question>(asked: Asked): Asked => ({
    ...asked,
    params: JsonNode.of(withNamesAsInCode(asked.params.raw)),
    key: questionOf(asked.method, JsonNode.of(withNamesAsInCode(masker.maskJson(asked.params.raw)))).key,
  });
  const matcher = new Matcher(recording.exchanges.map(asShown));
  const clicks = new Map<OpenRehearsal, Matcher>();
  const clicksIn = (rehearsal: OpenRehearsal): Matcher => {
    // What the view asked in a rehearsal came after its step.
    const after = rehearsal.stepFor(key, run.loaded.script.steps)?.last ?? Infinity;
    const later =
      clicks.get(rehearsal) ??
      new Matcher(
        recordingIn(rehearsal)
          .exchanges.filter(({ position }) => position > after)
          .map(asShown),
      );
    clicks.set(rehearsal, later);
    return later;
  };
  const listed = (kind: 'tools' | 'resources'): JsonNode[] =>
    recording.exchanges
      .filter(({ method }) => method === `${kind}/list`)
      .flatMap((listing) => recording.answer(listing).get('result', kind)?.items ?? []);
  return {
    async findSchemas(name) {
      const tools = listed('tools').map((tool) => ({ name: tool.get('name')?.string, exact: () => tool }));
      return schemasFor(
        tools.find((tool) => tool.name === name),
        tools,
      );
    },
    findResource: async (uri) => listed('resources').find((resource) => resource.get('uri')?.string === uri),
    async request(method, params) {
      const asked = asShown(questionOf(method, JsonNode.of(params)));
      for await (const rehearsal of run.rehearsals()) {
        const clicked = clicksIn(rehearsal).take(asked);
        if (clicked) return recordingIn(rehearsal).answer(clicked);
      }
      const exchange = matcher.take(asked);
      return exchange ? recording.answer(exchange) : refusal(matcher.explainMiss(asked));
    },
  };
}

export async function sourceOfStep(run: ScriptRun, key: string, all: Profile[]): Promise<ViewSource> {
  const { step, outcome } = run.stepOf(key);
  if (!outcome?.view) throw new Failure('protocol', 'This step has no view.');
  const { connections } = run;
  const { masker, profiles } = connections.setup;
  const server = connections.server(step.server);
  const rehearsal = outcome.recordedAt === undefined ? undefined : await run.rehearsal();
  if (run.isOver)
    throw new Failure('closed', 'The view needs its server, which has been stopped.', { hint: 'Run the step again.' });
  return {
    uri: outcome.view,
    server: step.server,
    bodies: run.capture.bodies,
    beforeEnding: server.run.connection.beforeEnding,
    ended: connections.closing,
    tool: rehearsal
      ? undefined
      : (await server.tool({ ...outcome, subject: step.tool ?? outcome.subject }, connections.closing))?.exact(),
    toolArguments: outcome.arguments,
    masker,
    maskPage: (html) => (masker instanceof AudienceMasker ? masker.maskPage(html) : masker.mask(html)),
    timeline: server.run.newTimeline(),
    otherEndpoints: endpointsBesides(profiles.get(step.server), [...all, ...profiles.values()]),
    ...(rehearsal ? recordedServer(run, key, rehearsal) : liveServer(server.run, 'this capture')),
  };
}
