import { type ReactNode, useEffect, useRef, useState } from 'react';
import { CALLS_REPEAT } from '../../shared/audit.ts';
import { grantsOf } from '../../shared/audit-grants.ts';
import type { AuditOptions, ServerAudit } from '../../shared/requests/audit.ts';
import type { SandboxPolicy } from '../../shared/sandbox-policy.ts';
import type { ServerState } from '../../shared/servers.ts';
import { type Draft, editDraft, useDraft } from '../options/draft-store.ts';
import { BrowseButton, Faults, ListEditor } from '../options/fields.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog } from '../workbench/app-store.ts';
import { choose, runAudit, useChoices } from './audit-store.ts';
import { CallPicker, useOfferedTools, whyInvalid } from './CallPicker.tsx';

const POLICY_FIELDS = ['mounts', 'allowHosts', 'secretHosts'];

interface Editing {
  options: AuditOptions;
  edit: (change: Partial<AuditOptions>) => void;
}

function Group({ title, help, children }: { title: string; help: string; children: ReactNode }): ReactNode {
  return (
    <div className="stack audit-option" role="group" aria-label={title}>
      <p>
        <strong>{title}.</strong> <span className="dim">{help}</span>
      </p>
      {children}
    </div>
  );
}

function textBox(label: string, placeholder: string, value: string, onChange: (text: string) => void): ReactNode {
  return (
    <input
      className="mono"
      aria-label={label}
      {...{ placeholder, value }}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

function SandboxOptions({ draft: { profile, faultsOf }, ...editing }: Editing & { draft: Draft }): ReactNode {
  const policy = profile.sandbox ?? { allowHosts: [], secretHosts: [], mounts: [] };
  const grant = (change: Partial<SandboxPolicy>): void => editDraft(profile.id, { sandbox: { ...policy, ...change } });
  function allow(allowHosts: string[]): void {
    if (policy.allowHosts.length === 0) editing.edit({ reachesHosts: true });
    grant({ allowHosts });
  }
  return (
    <>
      <Group title="Mounts" help="Files and folders that it may read, besides its own program.">
        <ListEditor
          noun="path"
          items={policy.mounts}
          blank=""
          onChange={(mounts) => grant({ mounts })}
          renderItem={(path, label, replace) => (
            <>
              {textBox(label, 'a file or a folder', path, replace)}
              <BrowseButton kind="folder" onChoose={replace} />
            </>
          )}
        />
      </Group>
      <Group title="Allowed hosts" help="Requests to these are really sent. A stand-in answers all others.">
        <ListEditor
          noun="allowed host"
          items={policy.allowHosts}
          blank=""
          onChange={allow}
          renderItem={(host, label, replace) => textBox(label, 'api.example.com', host, replace)}
        />
        {policy.allowHosts.length > 0 && (
          <Switch {...editing} name="reachesHosts">
            In audits too. Otherwise an audit reaches none
            {editing.options.calls.length === 0 && ', and calls every tool'}.
          </Switch>
        )}
      </Group>
      <Group
        title="Secret hosts"
        help="Where a secret is expected to go. If that host is allowed, it gets the real secret. The server never does."
      >
        <ListEditor
          noun="secret host"
          items={policy.secretHosts}
          blank={{ name: '', host: '' }}
          onChange={(secretHosts) => grant({ secretHosts })}
          renderItem={(route, label, replace) => (
            <>
              {textBox(`Secret of ${label}`, 'API_KEY', route.name, (name) => replace({ ...route, name }))}
              <span className="dim">to</span>
              {textBox(`Host of ${label}`, 'api.example.com', route.host, (host) => replace({ ...route, host }))}
            </>
          )}
        />
      </Group>
      <Faults faults={POLICY_FIELDS.flatMap(faultsOf)} />
    </>
  );
}

function Switch({
  name,
  children,
  options,
  edit,
}: Editing & { name: 'worstCase' | 'reachesHosts' | 'swapChosen'; children: ReactNode }): ReactNode {
  return (
    <label className="row">
      <input type="checkbox" checked={options[name]} onChange={({ target }) => edit({ [name]: target.checked })} />
      {children}
    </label>
  );
}

function DecoyOptions(editing: Editing): ReactNode {
  const [names, setNames] = useState(editing.options.decoys.join(' '));
  return (
    <details>
      <summary>Decoys</summary>
      <div className="stack audit-option">
        <Switch {...editing} name="worstCase">
          Assume the worst case: the server inherits every variable
        </Switch>
        {textBox('More variables to give decoys', 'More variables to give decoys, by name', names, (text) => {
          setNames(text);
          editing.edit({ decoys: text.split(/[\s,]+/).filter(Boolean) });
        })}
      </div>
    </details>
  );
}

/** Keeps each change at once, but what is being typed into a call only as the dialog closes: it may be half a secret. */
function useRemembered(serverId: string, options: AuditOptions | undefined): void {
  const latest = useRef(options);
  useEffect(() => {
    latest.current = options;
  });
  const outline = JSON.stringify({ ...options, calls: options?.calls.length });
  useEffect(() => {
    const remember = (): void => {
      if (latest.current) void act('rememberAuditOptions', { serverId, options: latest.current });
    };
    remember();
    return remember;
  }, [serverId, outline]);
}

interface Props {
  server: ServerState;
  audit: ServerAudit;
  whyNone: string | undefined;
}

export function OptionsDialog({ server, audit, whyNone }: Props): ReactNode {
  const serverId = server.profile.id;
  const { options: edited, least, problem } = useChoices(serverId);
  const options = edited ?? audit.options;
  useRemembered(serverId, edited);
  const editing: Editing = { options, edit: (change) => choose(serverId, { options: { ...options, ...change } }) };
  const tools = useOfferedTools(server, audit);
  const draft = useDraft(server);
  const remote = server.profile.transport === 'http';
  const unconfined = whyNone !== undefined;
  const forReal = remote || unconfined || grantsOf(draft.profile, options).allowHosts.length > 0;
  const busy = server.activity !== undefined;
  const whyNoTools = busy ? 'Listing its tools…' : (problem ?? audit.report?.problem)?.message;
  const [faulty, setFaulty] = useState(0);
  const [invalid, setInvalid] = useState<{ calls: unknown; why: string }>();
  const isUnready = forReal && options.calls.length > 0 && (!tools || faulty > 0);
  async function start(): Promise<void> {
    const why = forReal && (await whyInvalid(options.calls, tools ?? []));
    if (why) return setInvalid({ calls: options.calls, why });
    closeDialog();
    void runAudit(serverId, options, { least, unconfined });
  }
  return (
    <Dialog title={least ? 'Find the least environment' : 'Audit options'} onClose={closeDialog}>
      {unconfined && (
        <p className="audit-caution wrapped">
          <strong>There is no sandbox.</strong> The server gets decoys and a decoy home, but runs as you: it can read
          your files and reach your network. {whyNone}
        </p>
      )}
      {!remote && !unconfined && <SandboxOptions {...editing} draft={draft} />}
      <Group
        title="Calls"
        help={
          forReal
            ? 'What a call does is real now, so only those that you add are made.'
            : options.calls.length > 0
              ? 'Only these are made. Remove them all to have everything called with made-up input.'
              : 'With none, every tool, resource and prompt is called with made-up input.'
        }
      >
        {tools && (
          <CallPicker
            tools={tools}
            calls={options.calls}
            offering={forReal}
            setFaulty={setFaulty}
            onChange={(calls) => editing.edit({ calls })}
          />
        )}
        {tools?.length === 0 && (
          <div className="row">
            <span className="dim grow wrapped">
              <SafeText text={whyNoTools ?? (audit.tools ? 'It lists no tools.' : 'Its tools are not known yet.')} />
            </span>
            <button
              type="button"
              disabled={busy}
              onClick={() => void runAudit(serverId, { ...options, calls: [], reachesHosts: false }, { unconfined })}
            >
              {unconfined ? 'List them without a sandbox' : 'List them'}
            </button>
          </div>
        )}
      </Group>
      {remote ? (
        <Switch {...editing} name="swapChosen">
          Send decoys in place of the secrets in its headers and address
        </Switch>
      ) : (
        <DecoyOptions {...editing} />
      )}
      {least && <p className="warning">{CALLS_REPEAT}</p>}
      {invalid?.calls === options.calls && (
        <p className="error wrapped" role="alert">
          <SafeText text={invalid.why} />
        </p>
      )}
      <div className="row dialog-buttons">
        <button type="button" onClick={closeDialog}>
          Close
        </button>
        <button
          type="button"
          className="primary"
          disabled={busy || isUnready || POLICY_FIELDS.flatMap(draft.faultsOf).length > 0}
          onClick={() => void start()}
        >
          {unconfined ? 'Start without a sandbox' : 'Start'}
        </button>
      </div>
    </Dialog>
  );
}
