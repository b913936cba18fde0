import { app, shell } from 'electron';
import type { FailingLine } from '../../../shared/debugging.ts';
import { Failure } from '../../../shared/failure.ts';
import type { DEBUGGING_REQUESTS } from '../../../shared/requests/debugging.ts';
import type { Capture } from '../../capture/capture.ts';
import { contentAt } from '../../../shared/capture/rows.ts';
import { duringCall, lastTrace } from '../../debugging/during-call.ts';
import { editorLinks } from '../../debugging/editors.ts';
import { findSource } from '../../debugging/project-files.ts';
import { sourceProjectOf } from '../../reload/source-project.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

const MOST_TRACES = 4;

export function debuggingHandlers({ workspace }: HandlerContext): HandlersFor<typeof DEBUGGING_REQUESTS> {
  const { captures } = workspace.services;

  /** Of several traces, the last that leads to the user's code. */
  async function failingLineOf(serverId: string, capture: Capture, traces: number[]): Promise<FailingLine | undefined> {
    if (traces.length === 0) return undefined;
    const { failingLine } = await import('../../debugging/failing-line.ts');
    const server = await workspace.server(serverId);
    const project = sourceProjectOf(await server.plan(server.profile));
    const found = traces.slice(-MOST_TRACES).map((at) =>
      failingLine(contentAt(capture, at), {
        project,
        masker: server.masker,
        thrownAt: Date.parse(capture.header.startedAt) + capture.index.times.get(at),
      }),
    );
    return found.findLast(({ frames }) => frames.length > 0) ?? found.at(-1);
  }

  return {
    async getDuringCall({ serverId, ...span }) {
      const capture = await captures.capture(span.captureId);
      const { traces, happenings, ...story } = duringCall(capture, span);
      return {
        ...story,
        happenings: happenings.filter(({ kind }) => kind !== 'exception' || traces.length > 1),
        failing: await failingLineOf(serverId, capture, traces),
      };
    },
    async getFailingLine({ serverId, captureId, entry }) {
      const capture = await captures.capture(captureId);
      return failingLineOf(serverId, capture, [entry ?? lastTrace(capture) ?? []].flat());
    },
    async openInEditor({ serverId, path, line, column }) {
      const server = await workspace.server(serverId);
      const plan = await server.plan(server.profile);
      const project = sourceProjectOf(plan);
      const file = project && findSource(project, path);
      if (!file)
        throw new Failure('input', `${path} is not a source file in this server's project, so it was not opened.`);
      const { VISUAL, EDITOR } = plan.machine.variables;
      const link = editorLinks(file.path, line, column, VISUAL ?? EDITOR).find((each) =>
        app.getApplicationNameForProtocol(each),
      );
      // Never `openPath`: for a script, the system's own choice may be to run it.
      if (link) await shell.openExternal(link);
      else shell.showItemInFolder(file.path);
      return link !== undefined;
    },
  };
}
