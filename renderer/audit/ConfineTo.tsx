// An audit's result as the sandbox policy of the server's ordinary connections.
import { type ReactNode, useState } from 'react';
import type { AuditReport } from '../../shared/audit.ts';
import { policyFrom, whyNoPolicy } from '../../shared/audit-confinement.ts';
import { rulesOf } from '../../shared/audit-verdict.ts';
import { isChosen } from '../../shared/environment.ts';
import type { SandboxPolicy } from '../../shared/sandbox-policy.ts';
import type { ServerState } from '../../shared/servers.ts';
import { showSandboxOptions } from '../connection/SandboxOptions.tsx';
import { saveDraft } from '../options/draft-store.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { Signed } from './Sign.tsx';

/** Such a host may be a service of this machine or network, so it is allowed only if the user ticks it. */
const LOCAL_OR_LITERAL = /(^|\.)(localhost|local|internal)$|^[\d.]+$|:/;

interface Props {
  server: ServerState;
  report: AuditReport;
  outOfDate: boolean;
}

function chosenSecrets({ policy, findings }: AuditReport): string[] {
  const variables = policy.variables.filter(
    ({ secret, origin }) => secret && origin !== 'added decoy' && isChosen(origin),
  );
  const inArguments = findings.filter(({ rule, during }) => rule === 'argument' && !during);
  return [...new Set([...variables.map(({ name }) => name), ...inArguments.flatMap(({ variable }) => variable ?? [])])];
}

function Holdings({ policy: { realSecrets = [], secretHosts, allowHosts } }: { policy: SandboxPolicy }): ReactNode {
  const reach = allowHosts.length > 0 ? `It can send that to ${allowHosts.join(', ')}.` : 'It may reach no host.';
  return (
    <div className="stack wrapped" role="status">
      <p>
        {realSecrets.length > 0 ? (
          <Signed sign="warning">
            <SafeText text={`The server will hold the real ${realSecrets.join(', ')}. ${reach}`} />
          </Signed>
        ) : (
          <Signed sign="ok">The server itself will hold only decoys.</Signed>
        )}
      </p>
      {secretHosts.map(({ name, host }) => (
        <p key={`${name} ${host}`} className="dim">
          <SafeText text={`Requests to ${host} get the real ${name} in place of its decoy.`} />
        </p>
      ))}
      <p className="dim">A secret that is written into its own code or data is not replaced.</p>
    </div>
  );
}

function Choices({ server: { profile }, report, outOfDate }: Props): ReactNode {
  const [ticked, setTicked] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [held, setHeld] = useState<string[]>([]);
  const tried = report.hosts
    .filter(({ noise }) => !noise)
    .flatMap((item) => rulesOf(item).map((rule) => ({ host: item.host, rule })));
  const unexpected = report.findings.filter(
    ({ rule, answer }) => (rule === 'sent' || rule === 'file-sent') && answer !== 'expected',
  );
  const isTrusted = (host: string): boolean =>
    !LOCAL_OR_LITERAL.test(host) && !unexpected.some((finding) => finding.host === host);
  const hosts = tried.filter(({ host, rule }) => ticked.get(rule) ?? isTrusted(host)).map(({ rule }) => rule);
  const { secretHosts } = policyFrom(report, profile.sandbox, { hosts, realSecrets: [] });
  // A secret that has a host is always a decoy.
  const holdable = chosenSecrets(report).filter((name) => !secretHosts.some((route) => route.name === name));
  const choice = { hosts, realSecrets: held.filter((name) => holdable.includes(name)) };
  async function apply(): Promise<void> {
    await saveDraft(profile.id);
    await act('confineToAudit', { serverId: profile.id, ...choice });
    showSandboxOptions(profile.id);
  }
  return (
    <>
      <p className="dim">
        Porthole can run this server in the sandbox whenever you connect, with a decoy home folder and{' '}
        {tried.length > 0 ? 'these hosts added to those that it may reach.' : 'no further host, since it tried none.'}
      </p>
      {tried.map(({ host, rule }) => (
        <label key={rule} className="row">
          <input
            type="checkbox"
            checked={hosts.includes(rule)}
            onChange={({ target }) => setTicked(new Map(ticked).set(rule, target.checked))}
          />
          <code className="clipped">
            <SafeText text={rule} />
          </code>
          {unexpected.some(({ destination }) => destination === rule || destination === host) && (
            <Signed sign="warning">was sent a secret or a file that you have not expected there</Signed>
          )}
        </label>
      ))}
      {holdable.map((name) => (
        <label key={name} className="row">
          <input
            type="checkbox"
            checked={held.includes(name)}
            onChange={({ target }) =>
              setHeld(target.checked ? [...held, name] : held.filter((other) => other !== name))
            }
          />
          <SafeText text={`Let the server hold the real ${name}`} />
        </label>
      ))}
      <Holdings policy={policyFrom(report, profile.sandbox, choice)} />
      <div>
        <button type="button" disabled={outOfDate} onClick={() => void apply()}>
          Confine it to this
        </button>
      </div>
    </>
  );
}

export function ConfineTo(props: Props): ReactNode {
  const why = whyNoPolicy(props.report);
  return (
    <section className="stack" aria-label="Confinement">
      <h3>Hosts and files</h3>
      {why ? (
        <p className="dim">
          {why}, so which hosts it needs is not known. You can list them yourself under Sandbox in the Connection tab.
        </p>
      ) : (
        <Choices {...props} />
      )}
    </section>
  );
}
