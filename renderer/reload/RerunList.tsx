// The calls that are run again after each reload, above the list of tools.
import { FileCheck, Pin, RotateCw, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { clip } from '../../shared/format.ts';
import { compactJson, JsonNode } from '../../shared/json.ts';
import type { ReloadState, Rerun } from '../../shared/reload.ts';
import type { ServerState } from '../../shared/servers.ts';
import { whyOld } from '../../shared/stamp.ts';
import { keyOf, useTools } from '../tools/tools-store.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, openDialog, useApp } from '../workbench/app-store.ts';
import { CompareDialog } from './Comparison.tsx';
import { compareDialogOf, openRerun, saveAsScript, useReloads } from './reload-store.ts';

const VERDICTS = {
  'not run': ['not run', 'dim'],
  running: ['running…', 'dim'],
  first: ['first result', 'dim'],
  fixed: ['✓ fixed', 'ok'],
  same: ['✓ same', 'ok'],
  changed: ['≠ changed', 'warning'],
  failed: ['✕ failed', 'error'],
};

/** Such as `get_note id=7`. */
export function labelOf({ tool, toolArguments }: Rerun): string {
  const members = Array.from(JsonNode.of(toolArguments).members).slice(0, 5);
  const pairs = members.map(([name, value]) => `${name}=${value.string ?? compactJson(value.raw)}`);
  return clip([tool, ...pairs].join(' '), 200);
}

/** A result from before the last save says nothing of the code as it is now. */
function isOutOfDate({ outcome, verdict }: Rerun, server: ServerState, { last, phase }: ReloadState): boolean {
  const stamp = outcome?.stamp;
  if (!stamp || verdict === 'running' || verdict === 'not run') return false;
  if (phase === 'building' || stamp.at < (last?.at ?? 0)) return true;
  // A call that ended the server has failed, although its connection is gone.
  return !(verdict === 'failed' && server.status === 'failed') && whyOld(stamp, server.now) !== undefined;
}

function RerunRow({ rerun, server, state }: { rerun: Rerun; server: ServerState; state: ReloadState }): ReactNode {
  const serverId = server.profile.id;
  const { key, marked, verdict, whyNotRun, callIds } = rerun;
  const current = useTools(({ selected, runs }) => {
    const tool = selected[serverId];
    return tool?.name === rerun.tool && callIds.includes(runs[keyOf(tool)]?.callId ?? '');
  });
  const [word, tone] = isOutOfDate(rerun, server, state) ? ['out of date', 'dim'] : VERDICTS[verdict];
  const label = labelOf(rerun);
  return (
    <li className="row rerun" aria-current={current}>
      <button type="button" className="grow clipped mono" title={label} onClick={() => void openRerun(serverId, rerun)}>
        <SafeText text={label} />
      </button>
      {verdict === 'changed' ? (
        <button
          type="button"
          className={tone}
          title="Show the difference"
          onClick={() => openDialog(compareDialogOf(rerun))}
        >
          {word}
        </button>
      ) : (
        <span className={tone}>{word}</span>
      )}
      <IconButton
        label={marked ? 'Stop running this call on save' : 'This is your last call. Keep running it on save'}
        Icon={marked ? X : Pin}
        onClick={() => void act('setMarked', { serverId, key, marked: !marked })}
      />
      {whyNotRun && <p className="dim small">{whyNotRun}</p>}
    </li>
  );
}

export function RerunList({ server }: { server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  const state = useReloads((reloads) => reloads[serverId]);
  const dialog = useApp((app) => app.dialog);
  if (!state || state.reruns.length === 0) return null;
  const compared = state.reruns.find((rerun) => compareDialogOf(rerun) === dialog);
  return (
    <section className="reruns" aria-label="Rerun on save">
      <div className="row">
        <h2 className="grow clipped">Rerun on save</h2>
        <IconButton label="Run these calls now" Icon={RotateCw} onClick={() => void act('rerunCalls', { serverId })} />
        <IconButton
          label="Save these calls as a script for CI"
          Icon={FileCheck}
          onClick={() => void saveAsScript(serverId)}
        />
      </div>
      <ul>
        {state.reruns.map((rerun) => (
          <RerunRow key={rerun.key} rerun={rerun} server={server} state={state} />
        ))}
      </ul>
      {compared && <CompareDialog serverId={serverId} rerun={compared} title={labelOf(compared)} />}
    </section>
  );
}
