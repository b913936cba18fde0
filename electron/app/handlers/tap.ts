import { messageOf } from '../../../shared/failure.ts';
import type { TAP_REQUESTS } from '../../../shared/requests/tap.ts';
import type { Troubleshooter } from '../../hosts/troubleshooter.ts';
import { TapWatcher } from '../../tap/tap-watcher.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function tapHandlers({ workspace }: HandlerContext): HandlersFor<typeof TAP_REQUESTS> {
  const { dataFolder, captures, changed, announce } = workspace.services;
  let watcher: TapWatcher | undefined;
  let loading: Promise<Troubleshooter> | undefined;
  const troubleshooter = (): Promise<Troubleshooter> =>
    (loading ??= import('../../hosts/troubleshooter.ts').then((loaded) => new loaded.Troubleshooter(workspace)));

  function watchTaps(): TapWatcher {
    const started = new TapWatcher(dataFolder, captures, () => {
      changed();
      announce('tapsChanged');
    });
    try {
      workspace.onClose(started.start());
    } catch (error) {
      workspace.notify(`Taps will show among the captures after a restart: ${messageOf(error)}`);
    }
    return started;
  }

  return {
    getLiveTaps: () => (watcher ??= watchTaps()).taps,
    previewTap: async (place) => (await troubleshooter()).previewTap(place),
    changeTap: async ({ token, ...place }) => (await troubleshooter()).changeTap(place, token),
    compareLaunches: async (request) => (await troubleshooter()).compare(request),
    diagnose: async (request) => (await troubleshooter()).diagnose(request),
    getDiagnosisStep: async () => (await troubleshooter()).step,
    stopDiagnosis: async () => (await troubleshooter()).stop(),
    applyFix: async ({ token }) => (await troubleshooter()).applyFix(token),
  };
}
