import { type ReactNode, useEffect, useRef } from 'react';
import { create } from 'zustand';
import type { SandboxPolicy } from '../../shared/sandbox-policy.ts';
import { applyChange, type Draft, editDraft } from '../options/draft-store.ts';
import { BrowseButton, ListEditor, OptionRow, OptionSwitch, ValueBox } from '../options/fields.tsx';
import { showServer } from '../workbench/app-store.ts';

const NOTHING_GRANTED: SandboxPolicy = { allowHosts: [], secretHosts: [], mounts: [] };

const useReveal = create(() => ({ isWanted: false }));

export function showSandboxOptions(serverId: string): void {
  showServer(serverId, 'connection');
  useReveal.setState({ isWanted: true });
}

export function SandboxOptions({ draft: { profile, faultsOf } }: { draft: Draft }): ReactNode {
  const policy = profile.sandbox ?? NOTHING_GRANTED;
  const change = (changes: Partial<SandboxPolicy>, complete: boolean): unknown =>
    (complete ? applyChange : editDraft)(profile.id, { sandbox: { ...policy, ...changes } });
  const hasGrants = [policy.allowHosts, policy.secretHosts, policy.mounts].some(({ length }) => length > 0);
  const heading = useRef<HTMLHeadingElement>(null);
  const { isWanted } = useReveal();
  useEffect(() => {
    if (!isWanted || !policy.confined) return;
    heading.current?.scrollIntoView({ block: 'start' });
    useReveal.setState({ isWanted: false });
  }, [isWanted, policy.confined]);
  return (
    <>
      <h2 ref={heading}>Sandbox</h2>
      <OptionSwitch
        name="sandbox.confined"
        label="Confine"
        help="Runs the server with a decoy home folder and no network. Traffic shows what it tries. Off by default."
        unused={hasGrants && !policy.confined ? 'While this is off, the lists below apply only to audits.' : undefined}
        on={policy.confined ?? false}
        onChange={(confined) => change({ confined }, true)}
      />
      {(policy.confined || hasGrants) && (
        <>
          <OptionRow
            name="sandbox.allowHosts"
            label="Allowed hosts"
            help="HTTP and WebSocket requests to these are really sent. Write localhost:8080 for a service on this machine."
            faults={faultsOf('allowHosts')}
          >
            <ListEditor
              noun="allowed host"
              blank=""
              items={policy.allowHosts}
              onChange={(allowHosts, complete) => change({ allowHosts }, complete)}
              renderItem={(host, label, replace) => (
                <ValueBox label={label} placeholder="api.example.com" value={host} onChange={replace} />
              )}
            />
          </OptionRow>
          <OptionRow
            name="sandbox.secretHosts"
            label="Secrets kept outside"
            help="The server holds a decoy. The real value goes only into requests to this host, if it is allowed."
            faults={faultsOf('secretHosts')}
          >
            <ListEditor
              noun="secret"
              blank={{ name: '', host: '' }}
              items={policy.secretHosts}
              onChange={(secretHosts, complete) => change({ secretHosts }, complete)}
              renderItem={(secret, label, replace) => (
                <>
                  <input
                    className="mono pair-name"
                    aria-label={`Name of ${label}`}
                    placeholder="API_KEY"
                    value={secret.name}
                    onChange={({ target }) => replace({ ...secret, name: target.value })}
                  />
                  <ValueBox
                    label={`Host of ${label}`}
                    placeholder="api.example.com"
                    value={secret.host}
                    onChange={(host) => replace({ ...secret, host })}
                  />
                </>
              )}
            />
          </OptionRow>
          <OptionRow
            name="sandbox.realSecrets"
            label="Decoys for all secrets"
            help="The server holds only the real secrets that you list here, and can send them to any allowed host. While this is off, it holds all that have no host."
          >
            <div className="list-add">
              <input
                id="option-sandbox.realSecrets"
                type="checkbox"
                checked={policy.realSecrets !== undefined}
                onChange={({ target }) => change({ realSecrets: target.checked ? [] : undefined }, true)}
              />
            </div>
            {policy.realSecrets && (
              <ListEditor
                noun="real secret"
                blank=""
                items={policy.realSecrets}
                onChange={(realSecrets, complete) => change({ realSecrets }, complete)}
                renderItem={(name, label, replace) => (
                  <input
                    className="mono"
                    aria-label={label}
                    placeholder="SIGNING_KEY"
                    value={name}
                    onChange={({ target }) => replace(target.value)}
                  />
                )}
              />
            )}
          </OptionRow>
          <OptionRow
            name="sandbox.mounts"
            label="Readable paths"
            help="Besides the system, its own package and the paths in its arguments."
          >
            <ListEditor
              noun="path"
              blank=""
              items={policy.mounts}
              onChange={(mounts, complete) => change({ mounts }, complete)}
              renderItem={(path, label, replace) => (
                <>
                  <ValueBox label={label} value={path} onChange={replace} />
                  <BrowseButton kind="folder" onChoose={(chosen) => replace(chosen, true)} />
                </>
              )}
            />
          </OptionRow>
        </>
      )}
    </>
  );
}
