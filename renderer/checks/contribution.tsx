import { type ReactNode, useEffect } from 'react';
import { withFreshProbes } from '../../shared/probes.ts';
import { failingFindings, REPORT_FORMATS } from '../../shared/reports.ts';
import type { ServerState } from '../../shared/servers.ts';
import { openDialog, useApp } from '../workbench/app-store.ts';
import { offerCaptureAction } from '../traffic/entry-actions.ts';
import { withRecordedServer } from '../traffic/server-choice.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import type { Contribution } from '../workbench/contribution.ts';
import type { Checked } from './CaptureChecks.tsx';
import { followChecks, probeServer, saveChecks, surveyServer, useChecks } from './checks-store.ts';

const CaptureChecks = onDemand(() => import('./CaptureChecks.tsx'));
const DIALOG = 'checks of ';

offerCaptureAction({
  title: 'Check this capture',
  appliesTo: ({ server }) => server === undefined,
  run: ({ captureId }) =>
    withRecordedServer(captureId, (server) => openDialog(DIALOG + JSON.stringify({ captureId, server }))),
});

function Overlay(): ReactNode {
  const dialog = useApp((app) => app.dialog);
  return dialog?.startsWith(DIALOG) && <CaptureChecks {...(JSON.parse(dialog.slice(DIALOG.length)) as Checked)} />;
}

/** An audit has a capture too, but it runs the server under conditions that are meant to break it. */
function hasBeenConnected({ captureId, launched }: ServerState): boolean {
  return captureId !== undefined && launched !== undefined;
}

function Count({ server: { profile, captureId, now } }: { server: ServerState }): ReactNode {
  const report = useChecks((all) => all[profile.id]?.report);
  useEffect(() => (captureId === undefined ? undefined : followChecks(profile.id, captureId)), [profile.id, captureId]);
  const probed = useChecks((all) => all[profile.id]?.probed);
  const failing = report ? failingFindings(withFreshProbes(report, probed, now)) : [];
  return (
    <>
      {failing[0] && <b className={failing[0].level}>{` ${failing.length}`}</b>}
      {Boolean(report?.changes?.tools.length) && (
        <>
          {' '}
          <span className="chip accent">changed tools</span>
        </>
      )}
    </>
  );
}

export const contribution: Contribution = {
  tabs: [
    {
      id: 'checks',
      label: 'Checks',
      rank: 70,
      appliesTo: hasBeenConnected,
      Badge: Count,
      View: onDemand(() => import('./ChecksTab.tsx')),
    },
  ],
  Overlay,
  commands(server) {
    if (!server || !hasBeenConnected(server)) return [];
    const { id } = server.profile;
    return [
      ...(server.session ? [{ title: 'Check every list', run: () => surveyServer(id) }] : []),
      { title: 'Probe the server', run: () => probeServer(id) },
      ...REPORT_FORMATS.map((format) => ({
        title: `Save the checks as ${format}…`,
        run: () => saveChecks(id, format),
      })),
    ].map((command) => ({ ...command, group: server.name }));
  },
};
