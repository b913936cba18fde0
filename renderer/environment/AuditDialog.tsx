import { type ReactNode, useState } from 'react';
import { type AuditReport, type AuditRequest, CALLS_REPEAT, NOT_A_SANDBOX } from '../../shared/audit.ts';
import { showControls } from '../../shared/format.ts';
import { jsonObjectProblem } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { closeDialog } from '../workbench/app-store.ts';
import { editRequest, runAudit, useChoices } from './audit-store.ts';

type Call = AuditRequest['calls'][number];

const SWITCHES = {
  worstCase: 'Assume the worst case: the server inherits everything',
  commonDecoys: 'Add decoys for common credentials that this machine lacks',
  swapChosen: 'Swap the secrets that you chose for it, too',
  least: 'Also find the least environment',
} as const;

function CallRow({ call, onChange }: { call: Call; onChange: (call: Call | undefined) => void }): ReactNode {
  const fault = jsonObjectProblem(call.toolArguments);
  return (
    <div className="stack audit-call">
      <div className="row">
        <code className="clipped grow">
          <SafeText text={call.name} />
        </code>
        <button
          type="button"
          className="link"
          aria-label={`Remove the call of ${call.name}`}
          onClick={() => onChange(undefined)}
        >
          Remove
        </button>
      </div>
      <textarea
        className="mono"
        aria-label={`Input for ${call.name}`}
        aria-invalid={fault !== undefined}
        value={call.toolArguments}
        onChange={({ target }) => onChange({ ...call, toolArguments: target.value })}
      />
      {fault && <span className="error small">The input {fault}.</span>}
    </div>
  );
}

function CallPicker({ server, report, calls }: Props & { calls: Call[] }): ReactNode {
  const serverId = server.profile.id;
  const listed = useLoaded(serverId, () => ask('listTools', { serverId })).value?.tools ?? [];
  const tools = listed.length > 0 ? listed : (report?.tools?.names ?? []).map((name) => ({ name, hint: undefined }));
  const setCalls = (changed: Call[]): void => editRequest(serverId, { calls: changed });
  return (
    <>
      <h2>Calls to make</h2>
      {calls.map((call, index) => (
        <CallRow
          key={index}
          call={call}
          onChange={(changed) => setCalls(calls.toSpliced(index, 1, ...(changed ? [changed] : [])))}
        />
      ))}
      {tools.length > 0 ? (
        <select
          aria-label="Add a call"
          value=""
          onChange={({ target }) => setCalls([...calls, { name: target.value, toolArguments: '{}' }])}
        >
          <option value="">{calls.length === 0 ? 'None: only connect and list. Add a call…' : 'Add a call…'}</option>
          {tools.map(({ name, hint }) => (
            <option key={name} value={name}>
              {showControls(hint ? `${name} (${hint})` : name)}
            </option>
          ))}
        </select>
      ) : (
        <div className="row">
          <span className="dim grow">
            {server.activity
              ? 'Listing its tools…'
              : (report?.problem?.message ?? (report ? 'It lists no tools.' : 'Its tools are not known yet.'))}
          </span>
          <button
            type="button"
            disabled={server.activity !== undefined}
            onClick={() => void runAudit(serverId, { calls: [], least: false })}
          >
            List them, with decoys
          </button>
        </div>
      )}
    </>
  );
}

interface Props {
  server: ServerState;
  report: AuditReport | undefined;
}

export function AuditDialog({ server, report }: Props): ReactNode {
  const serverId = server.profile.id;
  const { request } = useChoices(serverId);
  const [names, setNames] = useState(request.decoys.join(' '));
  return (
    <ConfirmDialog
      title={request.least ? 'Find the least environment' : 'Run with decoys'}
      confirm="Start"
      disabled={
        server.activity !== undefined || request.calls.some(({ toolArguments }) => jsonObjectProblem(toolArguments))
      }
      onClose={closeDialog}
      onConfirm={() => void runAudit(serverId)}
    >
      <p>
        Porthole starts the server with a fake in place of each secret that you did not choose for it, and watches where
        the fakes go.
      </p>
      {(Object.keys(SWITCHES) as (keyof typeof SWITCHES)[]).map((name) => (
        <label key={name} className="row">
          <input
            type="checkbox"
            checked={request[name]}
            onChange={({ target }) => editRequest(serverId, { [name]: target.checked })}
          />
          {SWITCHES[name]}
        </label>
      ))}
      <input
        className="mono"
        aria-label="More variables to give decoys"
        placeholder="More variables to give decoys, by name"
        value={names}
        onChange={({ target }) => {
          setNames(target.value);
          editRequest(serverId, { decoys: target.value.split(/[\s,]+/).filter(Boolean) });
        }}
      />
      <CallPicker server={server} report={report} calls={request.calls} />
      {request.least && <p className="warning">{CALLS_REPEAT}</p>}
      <p className="dim">{NOT_A_SANDBOX}</p>
    </ConfirmDialog>
  );
}
