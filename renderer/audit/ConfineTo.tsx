// An audit's result as the sandbox policy of the server's ordinary connections.
import { type ReactNode, useState } from 'react';
import type { AuditedHost, AuditReport } from '../../shared/audit.ts';
import { confinedTo } from '../../shared/profile-edits.ts';
import type { ServerState } from '../../shared/servers.ts';
import { applyChange, currentProfile } from '../options/draft-store.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { showServer } from '../workbench/app-store.ts';
import { Signed } from './Sign.tsx';

/** Such a host may be a service of this machine or network, so it is allowed only if the user ticks it. */
const LOCAL_OR_LITERAL = /(^|\.)(localhost|local|internal)$|^[\d.]+$|:/;

interface Props {
  server: ServerState;
  report: AuditReport;
  outOfDate: boolean;
}

/** With their ports, since a name alone would open every service of this machine to a server that used one. */
function rulesOf({ host, ports }: AuditedHost): string[] {
  return ports.map((port) => `${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}:${port}`);
}

export function ConfineTo({ server: { profile }, report, outOfDate }: Props): ReactNode {
  const [ticked, setTicked] = useState<ReadonlyMap<string, boolean>>(new Map());
  const { confinement, watched } = report.coverage;
  if (confinement === 'none' || !watched.network || report.problem) return null;
  const hosts = report.hosts.filter(({ noise, ports }) => !noise && ports.some((port) => port > 0));
  const sent = report.findings.filter(({ rule }) => rule === 'sent' || rule === 'file-sent');
  const isSuspect = (host: string): boolean =>
    sent.some((finding) => finding.host === host && finding.answer !== 'expected');
  const isAllowed = (host: string): boolean => ticked.get(host) ?? !(isSuspect(host) || LOCAL_OR_LITERAL.test(host));
  const secretHosts = (report.decisions?.expected ?? []).filter(({ host }) => isAllowed(host));
  function apply(): void {
    const allowHosts = hosts.filter(({ host }) => isAllowed(host)).flatMap(rulesOf);
    applyChange(profile.id, confinedTo(currentProfile(profile.id), { allowHosts, secretHosts }));
    showServer(profile.id, 'connection');
  }
  return (
    <section className="stack" aria-label="Confinement">
      <h3>Hosts and files</h3>
      <p className="dim">
        Porthole can run this server in the sandbox whenever you connect, with a decoy home folder and{' '}
        {hosts.length > 0 ? 'these hosts added to those that it may reach.' : 'no further host, since it tried none.'}
      </p>
      {hosts.map((item) => (
        <label key={item.host} className="row">
          <input
            type="checkbox"
            checked={isAllowed(item.host)}
            onChange={({ target }) => setTicked(new Map(ticked).set(item.host, target.checked))}
          />
          <code className="clipped">
            <SafeText text={rulesOf(item).join(', ')} />
          </code>
          {isSuspect(item.host) && (
            <Signed sign="warning">was sent a secret or a file that you have not expected there</Signed>
          )}
        </label>
      ))}
      {secretHosts.map(({ name, host }) => (
        <p key={`${name} ${host}`} className="dim wrapped">
          <SafeText text={`The server holds a decoy of ${name}, and only ${host} gets the real one.`} />
        </p>
      ))}
      <div>
        <button type="button" disabled={outOfDate} onClick={apply}>
          Confine it to this
        </button>
      </div>
    </section>
  );
}
