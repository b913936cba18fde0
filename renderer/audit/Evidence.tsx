// What stands beside the list of findings: the chosen one's evidence, or else what the audit does not cover.
import type { ReactNode } from 'react';
import { type AuditFinding, type AuditReport, describeAfter, type Evidence as Proof } from '../../shared/audit.ts';
import { routeOf } from '../../shared/audit-verdict.ts';
import { MASKED, placeholderFor } from '../../shared/entries.ts';
import { showControls } from '../../shared/format.ts';
import { showAuditEntry } from '../environment/last-audit.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';

export function TrafficLink({ serverId, entry }: { serverId: string; entry: number | undefined }): ReactNode {
  if (entry === undefined) return null;
  return (
    <button type="button" className="link" onClick={() => void showAuditEntry(serverId, entry)}>
      Show in Traffic
    </button>
  );
}

function HostQuestion({ serverId, finding }: { serverId: string; finding: AuditFinding }): ReactNode {
  const route = routeOf(finding);
  const answer = finding.implied ? 'open' : finding.answer;
  const button = (expected: boolean, label: string): ReactNode => {
    const given = answer === (expected ? 'expected' : 'unexpected');
    const reply = { serverId, route, expected: given ? undefined : expected };
    return (
      <button type="button" aria-pressed={given} onClick={() => void act('answerHostQuestion', reply)}>
        {label}
      </button>
    );
  };
  return (
    <div
      className="row wraps host-question"
      role="group"
      aria-label="Is this host expected?"
      data-open={answer === 'open'}
    >
      <div className="grow">
        <strong className="wrapped">
          <SafeText text={`Is ${route.host} expected to get ${route.name}?`} />
        </strong>
        <p className="dim">
          {finding.implied && 'Not answered. It is an error because another host is expected. '}Later audits remember
          your answer.
        </p>
      </div>
      <div className="segmented">
        {button(true, 'Expected')}
        {button(false, 'Not expected')}
      </div>
    </div>
  );
}

function Card({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="evidence-card">
      <code className="wrapped">
        <SafeText text={title} />
      </code>
      {children}
    </div>
  );
}

const lettersOf = (name: string): string => name.replace(/[\W_]/g, '');

/** A placeholder spells a path without its slashes, so the secret's own name is shown where one of `secrets` fits. */
function describePlaceholder(placeholder: string, secrets: string[]): string {
  const name = placeholder.replace(/^decoy\./, '');
  const shown = secrets.find((secret) => lettersOf(secret) === lettersOf(name.replace(/\.\d+$/, ''))) ?? name;
  return name === placeholder ? `•••• ${shown}` : `decoy of ${shown}`;
}

function Excerpt({ text, secrets }: { text: string; secrets: string[] }): ReactNode {
  return (
    <pre>
      {text.split(MASKED).map((piece, index) =>
        index % 2 === 0 ? (
          <SafeText key={index} text={piece} />
        ) : (
          <mark key={index} data-placeholder={placeholderFor(piece)}>
            {showControls(describePlaceholder(piece, secrets))}
          </mark>
        ),
      )}
    </pre>
  );
}

function Cards({ evidence: { title, events, excerpt }, secrets }: { evidence: Proof; secrets: string[] }): ReactNode {
  return (
    <>
      <Card title={title}>
        {events.length > 0 && (
          <table className="mono" aria-label="What led up to it">
            <tbody>
              {events.map(({ after, verb, what, detail }, index) => (
                <tr key={index}>
                  <td className="dim">{describeAfter(after)}</td>
                  <td>{verb}</td>
                  <td>
                    <SafeText text={what} />{' '}
                    <span className="dim">
                      <SafeText text={detail} />
                    </span>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Card>
      {excerpt && (
        <Card title={excerpt.title}>
          <Excerpt text={excerpt.text} secrets={secrets} />
        </Card>
      )}
    </>
  );
}

export function Evidence({
  serverId,
  report,
  finding,
}: {
  serverId: string;
  report: AuditReport;
  finding: AuditFinding;
}): ReactNode {
  const { message, entry, evidence, answer, variable, file, line } = finding;
  return (
    <section className="column" aria-label="Evidence">
      <div className="row audit-pane-title">
        <h3 className="grow">Evidence</h3>
        <TrafficLink serverId={serverId} entry={entry} />
      </div>
      <div className="scrolls stack" tabIndex={0}>
        {answer && <HostQuestion serverId={serverId} finding={finding} />}
        <p className="wrapped">
          <SafeText text={message} />
        </p>
        {evidence && (
          <Cards evidence={evidence} secrets={[...(variable ? [variable] : []), ...report.coverage.secrets]} />
        )}
        {file && (
          <code className="dim wrapped">
            <SafeText text={line ? `${file}:${line}` : file} />
          </code>
        )}
      </div>
    </section>
  );
}

export function Limits({ report: { notExercised, limits } }: { report: AuditReport }): ReactNode {
  return (
    <section className="column" aria-label="What this audit does not cover">
      <div className="row audit-pane-title">
        <h3>What this audit does not cover</h3>
      </div>
      <div className="scrolls stack" tabIndex={0}>
        {[...notExercised, ...limits].map((line, index) => (
          <p key={line} className={index < notExercised.length ? 'wrapped' : 'wrapped dim'}>
            <SafeText text={line} />
          </p>
        ))}
      </div>
    </section>
  );
}
