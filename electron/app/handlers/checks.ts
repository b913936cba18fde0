import { type CheckProgress, maskFindings } from '../../../shared/checks.ts';
import { type Probed, withFreshProbes } from '../../../shared/probes.ts';
import type { CHECK_REQUESTS } from '../../../shared/requests/checks.ts';
import { chooseServer, type RecordedServer } from '../../capture/recorded-servers.ts';
import { Background } from '../../checks/background.ts';
import { survey } from '../../checks/survey.ts';
import { ServerRun } from '../../connections/server-run.ts';
import { renderDocument } from '../../reports/render.ts';
import { maskedName } from '../../storage/profile-texts.ts';
import type { HandlerContext, HandlersFor } from './context.ts';
import { withOwnRun } from './own-run.ts';
import { saveFile } from './save-file.ts';

export function checkHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof CHECK_REQUESTS> {
  const { captures, dataFolder, programFolder } = workspace.services;
  const background = new Background(programFolder);
  const lastProbed = new Map<string, Probed>();

  async function read(
    captureId: string,
    of: { serverId: string } | { recorded?: RecordedServer },
  ): Promise<CheckProgress> {
    const { path } = await captures.capture(captureId);
    const { warnings, behind, report } = await background.run('follow', { ...of, captureId, path, dataFolder });
    for (const warning of warnings) workspace.notify(warning);
    return { behind, report: { ...report, findings: maskFindings(report.findings, (text) => workspace.mask(text)) } };
  }

  async function follow(serverId: string): Promise<CheckProgress | undefined> {
    const { captureId } = (await workspace.server(serverId)).state;
    return captureId === undefined ? undefined : read(captureId, { serverId });
  }

  return {
    getChecks: ({ serverId }) => follow(serverId),
    async getCaptureChecks({ captureId, server }) {
      const capture = await captures.capture(captureId);
      return read(captureId, { recorded: server === undefined ? undefined : chooseServer(capture, server) });
    },
    async surveyServer({ serverId }) {
      const { failure } = await survey((await workspace.server(serverId)).connected().session);
      if (failure) throw failure;
    },
    async probeServer({ serverId }) {
      const server = await workspace.server(serverId);
      const { masker } = server;
      return withOwnRun(workspace, server, { purpose: 'probes' }, async ({ plan, sink, stamp, signal }) => {
        const { probe } = await import('../../checks/probes.ts');
        const run = new ServerRun({ masker, sink }, { renews: false });
        try {
          const probes = await probe(await run.open(plan, signal), masker.mask, signal);
          // A restart may bring other code, so they grow old with the user's connection.
          const probed = { probes, stamp: { ...stamp, instance: server.state.now.instance } };
          lastProbed.set(serverId, probed);
          return probed;
        } finally {
          await run.dispose(signal.aborted);
        }
      });
    },
    async saveChecks({ serverId, format }) {
      const { masker, profile, state } = await workspace.server(serverId);
      const progress = await follow(serverId);
      if (!progress) return undefined;
      const server = maskedName(profile, masker);
      const definitions = await background.run('definitions', { serverId });
      const { checksDocument } = await import('../../../shared/check-sections.ts');
      const report = withFreshProbes(progress.report, lastProbed.get(serverId), state.now);
      const document = checksDocument({ server, ...report, definitions, incomplete: progress.behind });
      return saveFile(
        dialogs,
        `checks-${server}.${format === 'text' ? 'txt' : format}`,
        renderDocument(document, format),
      );
    },
    validateJson: (job) => background.run('validate', job),
    async validateResult({ captureId, entry, at, ...job }) {
      const json = await captures.read(captureId, (bodies) => bodies.text(entry, at));
      return background.run('validate', { ...job, json, isResult: true });
    },
  };
}
