import type { ReactNode } from 'react';
import { type AuditReport, describeRead } from '../../shared/audit.ts';
import { type Origin, type Reach, reachAt, type Variable } from '../../shared/environment.ts';
import { clip, plural } from '../../shared/format.ts';
import { HOST_IDS, HOSTS } from '../../shared/hosts.ts';
import type { Profile } from '../../shared/profile.ts';
import { allow, assign, correct, revert, withhold } from '../options/policy-edits.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { showAuditEntry } from './last-audit.ts';
import type { Listed } from './listing.ts';

const MOST_READS = 8;
const REACH_LABELS: Record<Reach, string> = { passed: 'Yes', withheld: 'No', unverified: 'Unverified' };

function explain({ origin, passed, note, addedByHost, container }: Variable, source: string): string {
  const origins: Record<Origin, string> = {
    inherited: passed ? `Inherited from ${source}.` : `In ${source}, and withheld.`,
    default: `A safe default, taken from ${source}.`,
    set: 'Set for this server.',
    overridden: 'Set for this server, in place of the inherited value.',
    removed: 'Withheld from this server by you.',
  };
  return `${addedByHost || container === 'set' ? '' : origins[origin]} ${note ?? ''}`;
}

function Evidence({
  row: { name, seen },
  report,
  serverId,
}: {
  row: Listed;
  report: AuditReport;
  serverId: string;
}): ReactNode {
  const reads = report.reads.filter(({ variable }) => variable === name);
  const findings = report.findings.filter(
    ({ variable, rule }) => variable === name && (rule === 'leaked' || rule === 'sent'),
  );
  const hadDecoy = report.policy.variables.some((given) => given.name === name && given.decoy);
  if (!seen) return null;
  return (
    <>
      <h2>In the last audit</h2>
      {hadDecoy && <p className="dim">The server got a decoy, never a real value.</p>}
      {findings.map(({ message, entry, level }) => (
        <p key={message} className={`wrapped ${level}`}>
          <SafeText text={message} />
          {entry !== undefined && (
            <button type="button" className="link" onClick={() => void showAuditEntry(serverId, entry)}>
              Show in Traffic
            </button>
          )}
        </p>
      ))}
      {reads.slice(0, MOST_READS).map((read, index) => (
        <p key={index} className="wrapped">
          <SafeText text={describeRead(read)} />
        </p>
      ))}
      {reads.length > MOST_READS && (
        <p className="dim">The JSON report has {plural(reads.length - MOST_READS, 'more read')}.</p>
      )}
      {reads.length + findings.length === 0 && (
        <p className="dim">{`${seen.charAt(0).toUpperCase()}${seen.slice(1)}.`}</p>
      )}
    </>
  );
}

function HostReach({ hosts }: { hosts: Variable['hosts'] }): ReactNode {
  return (
    <>
      <h2>Would it get through?</h2>
      {Object.entries(REACH_LABELS).map(([reach, label]) => {
        const names = HOST_IDS.filter((_, index) => reachAt(hosts, index) === reach).map((id) => HOSTS[id].name);
        return (
          names.length > 0 && (
            <p key={reach}>
              {label}: <span className="dim">{names.join(', ')}</span>
            </p>
          )
        );
      })}
    </>
  );
}

function Actions({
  row: { name, variable, source },
  profile: { id, environment },
}: {
  row: Listed;
  profile: Profile;
}): ReactNode {
  const corrected = environment.corrections?.some((correction) => correction.name === name);
  const own = environment.variables.findLast((typed) => typed.name === name);
  const actions = [
    variable?.passed && variable.container !== 'set' && { label: 'Withhold', run: () => withhold(id, name) },
    variable?.origin === 'inherited' && { label: 'Allow for this server', run: () => allow(id, name) },
    source === 'not set' && { label: 'Set it', run: () => assign(id, name, '') },
    own && {
      label: own.value && own.value !== `\${env:${name}}` ? 'Remove my value' : 'Undo my change',
      run: () => revert(id, name),
    },
    corrected
      ? { label: 'Let Porthole judge it', run: () => correct(id, name, undefined) }
      : variable?.value && {
          label: variable.secret ? 'Not a secret' : 'Treat as a secret',
          run: () => correct(id, name, !variable.secret),
        },
  ];
  return (
    <div className="row wraps">
      {actions.map(
        (action) =>
          action && (
            <button key={action.label} type="button" onClick={action.run}>
              {action.label}
            </button>
          ),
      )}
    </div>
  );
}

interface Props {
  row: Listed;
  profile: Profile;
  source: string;
  report: AuditReport | undefined;
}

export function VariableDetail({ row, profile, source, report }: Props): ReactNode {
  const { name, variable } = row;
  return (
    <div className="stack variable-detail" role="group" aria-label="Selected variable">
      <h2 className="mono wrapped">
        <SafeText text={name} />
      </h2>
      <p className="dim">
        <SafeText text={variable ? explain(variable, source) : `Not in ${source}.`} />
      </p>
      {variable?.value && (
        <pre tabIndex={0}>
          <SafeText key={name} text={clip(variable.value, 5000)} revealable />
        </pre>
      )}
      <Actions row={row} profile={profile} />
      {report && <Evidence row={row} report={report} serverId={profile.id} />}
      {variable && <HostReach hosts={variable.hosts} />}
    </div>
  );
}
