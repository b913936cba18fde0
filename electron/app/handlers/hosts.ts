import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { MachineReport } from '../../../shared/configs.ts';
import { Failure } from '../../../shared/failure.ts';
import type { HOST_REQUESTS } from '../../../shared/requests/hosts.ts';
import { saveWhole } from '../../base/whole-files.ts';
import type * as Configs from '../../hosts/workspace-configs.ts';
import { openInputs } from '../../hosts/configs/inputs.ts';
import { renderDocument } from '../../reports/render.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

const configs = (): Promise<typeof Configs> => import('../../hosts/workspace-configs.ts');

export function hostHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof HOST_REQUESTS> {
  async function auditMachine(): Promise<MachineReport> {
    const [{ auditConfigs }, { findConfigs }, machine] = await Promise.all([
      import('../../hosts/machine-audit.ts'),
      import('../../hosts/configs/locations.ts'),
      workspace.parent,
    ]);
    return auditConfigs(await findConfigs(machine), machine);
  }

  return {
    previewImport: async (source) => (await configs()).previewImport(workspace, source),
    importServers: async ({ keys, ...source }) => ({
      serverIds: await (await configs()).importServers(workspace, source, keys),
    }),
    getOpenInputs: async ({ serverId }) => openInputs((await workspace.server(serverId)).profile),
    answerInputs: async ({ serverId, answers }) =>
      (await configs()).answerInputs(workspace, serverId, new Map(answers)),
    exportServer: async (wanted) => (await configs()).exportServer(workspace, wanted),
    async saveExport(wanted) {
      const { text, file } = await (await configs()).exportServer(workspace, wanted);
      const path = await dialogs.save(basename(file));
      if (path && existsSync(path)) {
        throw new Failure('storage', `${path} was left untouched, since it may hold other servers and settings.`, {
          hint: 'Choose Add to a config, or save under a new name.',
        });
      }
      if (path) saveWhole(path, text, { mode: 0o600 });
      return path;
    },
    previewAddition: async (wanted) => (await (await configs()).additionOf(workspace, wanted)).shown,
    addToConfig: async (wanted) => (await configs()).addToConfig(workspace, wanted),
    auditMachine,
    async saveMachineReport({ format }) {
      const path = await dialogs.save(`audit-machine.${format === 'text' ? 'txt' : format}`);
      if (!path) return undefined;
      const { machineDocument } = await import('../../hosts/machine-document.ts');
      saveWhole(path, renderDocument(machineDocument(await auditMachine()), format));
      return path;
    },
  };
}
