// The server behind a view: a saved one, one of a script, or a rehearsal.
import { Failure } from '../../shared/failure.ts';
import { JsonNode } from '../../shared/json.ts';
import type { Profile } from '../../shared/profile.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Listed } from '../protocol/session.ts';
import { questionOf, type Recording } from '../capture/recording.ts';
import { Matcher } from '../replay/matching.ts';
import { AudienceMasker } from '../secrets/audience-masker.ts';
import type { ScriptRun } from '../scripts/script-run.ts';
import { viewUriOf } from '../../shared/views.ts';
import { refusal, requestLive, type ViewSource } from './views.ts';

function endpointsBesides(own: Profile | undefined, all: Profile[]): string[] {
  const originOf = (profile: Profile | undefined): string[] =>
    profile?.transport === 'http' && URL.canParse(profile.endpoint.trim())
      ? [new URL(profile.endpoint.trim()).origin]
      : [];
  return all.flatMap(originOf).filter((origin) => !originOf(own).includes(origin));
}

export function sourceOfTool(server: SavedServer, name: string, toolArguments: string, all: Profile[]): ViewSource {
  const { masker, catalog, profile } = server;
  const find = (wanted: string): Listed | undefined => catalog.lists.tools.items.get(masker.mask(wanted));
  const tool = find(name)?.exact();
  const uri = viewUriOf(tool);
  if (!uri) throw new Failure('protocol', `${name} has no view.`);
  return {
    uri,
    tool,
    toolArguments,
    masker,
    maskPage: masker.mask,
    timeline: server.newRecorder(server.connected().capture),
    otherEndpoints: endpointsBesides(
      all.find(({ id }) => id === profile.id),
      all,
    ),
    request: async (...request) => requestLive(server.connected().session, find, ...request),
  };
}

function answeredBy(recording: Recording, after: number): ViewSource['request'] {
  const matcher = new Matcher(recording.exchanges);
  // What the view asked in the rehearsal came after its step.
  const later = new Matcher(recording.exchanges.filter(({ position }) => position > after));
  return async (method, params) => {
    const asked = questionOf(method, JsonNode.of(params));
    const exchange = later.take(asked) ?? matcher.take(asked);
    return exchange ? recording.answer(exchange) : refusal(matcher.explainMiss(asked));
  };
}

export async function sourceOfStep(run: ScriptRun, key: string, all: Profile[]): Promise<ViewSource> {
  const { step, outcome } = run.stepOf(key);
  if (!outcome?.view) throw new Failure('protocol', 'This step has no view.');
  const { connections } = run;
  const { masker, record, profiles } = connections.setup;
  const server = connections.server(step.server);
  const rehearsal = outcome.recordedAt === undefined ? undefined : await run.rehearsal();
  const find = (name: string): Promise<Listed | undefined> => server.tool(name, connections.closing);
  if (run.isOver)
    throw new Failure('closed', 'The view needs its server, which has been stopped.', { hint: 'Run the step again.' });
  return {
    uri: outcome.view,
    tool: rehearsal ? undefined : (await find(outcome.subject))?.exact(),
    toolArguments: outcome.arguments,
    masker,
    maskPage: (html) => (masker instanceof AudienceMasker ? masker.maskPage(html) : masker.mask(html)),
    timeline: record(() => {}),
    otherEndpoints: endpointsBesides(profiles.get(step.server), [...all, ...profiles.values()]),
    request: rehearsal
      ? answeredBy(rehearsal.recording, rehearsal.steps.get(key)?.last ?? 0)
      : async (...request) => requestLive(server.connection.requireSession(), find, ...request),
  };
}
