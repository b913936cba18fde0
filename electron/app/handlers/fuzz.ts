import type { FuzzReport } from '../../../shared/fuzz.ts';
import { JsonNode } from '../../../shared/json.ts';
import { mapTexts } from '../../../shared/map-texts.ts';
import type { FUZZ_REQUESTS } from '../../../shared/requests/fuzz.ts';
import { confinedTo } from '../../../shared/profile-edits.ts';
import { Background } from '../../checks/background.ts';
import type { Jobs } from '../../checks/jobs.ts';
import type { HandlerContext, HandlersFor } from './context.ts';
import { withOwnRun } from './own-run.ts';

export function fuzzHandlers({ workspace }: HandlerContext): HandlersFor<typeof FUZZ_REQUESTS> {
  const background = new Background(workspace.services.programFolder);
  const validate: Jobs['validate'] = (job) => background.run('validate', job);
  /** By server, while it runs. */
  const running = new Map<string, FuzzReport | undefined>();

  return {
    async fuzzTool({ serverId, name, confine, ...numbers }) {
      const server = await workspace.server(serverId);
      const tools = [server.catalog.lists.tools.realKey(name)];
      const profile = confine ? confinedTo(server.profile, {}) : server.profile;
      const onProgress = (report?: FuzzReport): void => void running.set(serverId, report);
      return withOwnRun(workspace, server, { purpose: 'many inputs', profile }, async ({ stamp, ...own }) => {
        const { fuzz } = await import('../../fuzz/fuzz.ts');
        onProgress();
        const report = await fuzz({ ...own, ...numbers, tools, validate, onProgress }).finally(() =>
          running.delete(serverId),
        );
        return { report: mapTexts(report, server.masker.mask), stamp };
      });
    },
    async getFuzzProgress({ serverId }) {
      const { masker } = await workspace.server(serverId);
      const report = running.get(serverId);
      return report && mapTexts(report, masker.mask);
    },
    stopFuzzing: async ({ serverId }) => (await workspace.server(serverId)).activity.stop(),
    async makeExample({ schema }) {
      const { Inputs } = await import('../../trials/inputs.ts');
      const inputs = new Inputs();
      const [full = '{}', least = '{}'] = (['full', 'least'] as const).map((fullness) =>
        inputs.argumentsFor(JsonNode.of(schema), fullness),
      );
      const isValid = async (json: string): Promise<boolean> =>
        (await validate({ schema, json })).violations.length === 0;
      // The least turns no switch on. The full one is for a schema that requires nothing, or more than it lists.
      const [first, second] = least === '{}' ? [full, least] : [least, full];
      return (await isValid(first)) || !(await isValid(second)) ? first : second;
    },
  };
}
