// What stands in the way of a reload, and the options.
import { type ReactNode, useState } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { Banner, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog, openDialog, useApp } from '../workbench/app-store.ts';
import { OPTIONS_DIALOG, useReloads } from './reload-store.ts';

function OptionsDialog({ server: { profile }, folder }: { server: ServerState; folder?: string }): ReactNode {
  const [paths, setPaths] = useState(profile.reloadPaths?.join('\n') ?? '');
  const [build, setBuild] = useState(profile.reloadBuild ?? '');

  function save(): void {
    const named = paths.split('\n').flatMap((line) => line.trim() || []);
    void act('setReloadOptions', { serverId: profile.id, paths: named, build: build.trim() });
  }

  return (
    <ConfirmDialog
      title="Reload on save"
      confirm={profile.reload ? 'Save' : 'Save and switch on'}
      onClose={closeDialog}
      onConfirm={save}
    >
      <label className="stack reload-field">
        Paths to watch
        <textarea
          className="mono"
          rows={3}
          spellCheck={false}
          placeholder={'src\nprompts/**/*.md'}
          value={paths}
          onChange={(event) => setPaths(event.target.value)}
        />
      </label>
      <p className="dim">
        Files, folders or patterns, one on each line. With none, the project's source code is watched.
      </p>
      <label className="stack reload-field">
        Build command
        <input
          className="mono"
          spellCheck={false}
          placeholder="npm run build"
          value={build}
          onChange={(event) => setBuild(event.target.value)}
        />
      </label>
      <p className="dim wrapped">
        If there is one, it runs in a shell before each start, outside any sandbox.{' '}
        {folder && <SafeText text={`The build and the paths start from ${folder}.`} />}
      </p>
    </ConfirmDialog>
  );
}

export function ReloadBanners({ server }: { server: ServerState }): ReactNode {
  const { id: serverId, reload } = server.profile;
  const { problem, unallowedBuild: build, ownFiles = [], folder } = useReloads((reloads) => reloads[serverId]) ?? {};
  const asksOptions = useApp(({ dialog }) => dialog === OPTIONS_DIALOG);
  const options = (
    <button type="button" onClick={() => openDialog(OPTIONS_DIALOG)}>
      Reload options…
    </button>
  );
  const allow = (command: string): Promise<unknown> =>
    act('allowBuild', { serverId, build: command }).then(() => act('connect', { serverId }));
  return (
    <>
      {reload && build && (
        <Banner
          tone="warning"
          actions={
            <>
              <button type="button" onClick={() => void allow(build)}>
                Allow and start
              </button>
              {options}
            </>
          }
        >
          <p>This build command came from outside this window. The server waits until you allow it or change it.</p>
          <pre className="wrapped">
            <SafeText text={build} />
          </pre>
        </Banner>
      )}
      {reload && problem && !build && (
        <Banner tone="error" actions={options}>
          <ProblemView problem={problem} />
          {server.session && <p className="dim">The server that was started before is still running.</p>}
        </Banner>
      )}
      {reload && ownFiles.length > 0 && (
        <Banner actions={options}>
          <SafeText
            text={`No reload for ${ownFiles.slice(0, 5).join(', ')}, which the server itself seems to write.`}
          />
        </Banner>
      )}
      {asksOptions && <OptionsDialog server={server} folder={folder} />}
    </>
  );
}
