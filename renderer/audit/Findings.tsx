import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from 'react';
import type { AuditFinding, AuditReport } from '../../shared/audit.ts';
import { fewOf, headingOf } from '../../shared/audit-verdict.ts';
import { plural } from '../../shared/format.ts';
import { showView } from '../environment/environment-store.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { Signed, signOf } from './Sign.tsx';

/** Other notes, such as each secret that the worst case exposes, are folded away. */
export const standsOut = ({ level, answer }: AuditFinding): boolean => level !== 'note' || answer === 'expected';

/** What the heading leaves out. The whole message is with the evidence. */
function detailOf({ rule, steps, obtained, carried, left, count = 1, message }: AuditFinding): string {
  if (!steps || !['sent', 'written', 'leaked', 'read', 'file-read'].includes(rule)) return message;
  const facts = [
    `During ${fewOf(steps)}`,
    obtained?.includes('passed to') && obtained,
    carried !== 'file' && carried,
    count > 1 && `${count} times`,
  ];
  return `${facts.filter(Boolean).join(', ')}.${rule !== 'sent' ? '' : left ? ' It really left.' : ' Nothing left the sandbox.'}`;
}

function FindingRow({ finding }: { finding: AuditFinding }): ReactNode {
  const { verb, subject } = headingOf(finding);
  return (
    <>
      <div className="row">
        <strong>
          <Signed sign={signOf(finding)}>{verb}</Signed>
        </strong>
        <code className="clipped">
          <SafeText text={subject} />
        </code>
        {finding.known && <span className="chip">in the baseline</span>}
      </div>
      <p className="dim clipped">
        <SafeText text={detailOf(finding)} />
      </p>
    </>
  );
}

function NoFindings({ report: { problem, verdict } }: { report: AuditReport }): ReactNode {
  const text = problem
    ? 'It did not get far enough for anything to be found.'
    : verdict === 'partial'
      ? 'Nothing that was seen needs attention, but not everything was seen.'
      : 'Nothing needs attention. The tabs above list each host, file and program that it used.';
  return <p className="audit-aside">{text}</p>;
}

function Exposure({ serverId, report }: { serverId: string; report: AuditReport }): ReactNode {
  const touched = new Set(report.findings.filter(standsOut).map(({ variable }) => variable));
  const giving = report.exposure
    .map(({ secrets }) => secrets.filter((name) => touched.has(name)))
    .filter((secrets) => secrets.length > 0);
  if (giving.length === 0) return null;
  const isPlanted = (name: string): boolean => report.coverage.planted?.includes(name) === true;
  const names = [...new Set(giving.flat())];
  const proviso = names.some(isPlanted) ? `, if you have ${names.length === 1 ? 'it' : 'them'} set` : '';
  return (
    <p className="dim audit-aside">
      <SafeText
        text={`Under ${giving.length} of ${report.exposure.length} hosts, it would be given ${fewOf(names)}${proviso}.`}
      />{' '}
      <button type="button" className="link" onClick={() => showView(serverId, 'hosts')}>
        Compare hosts
      </button>
    </p>
  );
}

interface Props {
  serverId: string;
  report: AuditReport;
  chosen: AuditFinding | undefined;
  onChoose: (finding: string | null) => void;
}

export function Findings({ serverId, report, chosen, onChoose }: Props): ReactNode {
  const listId = useId();
  const [unfolded, setUnfolded] = useState(false);
  const shown = report.findings.filter((finding) => unfolded || standsOut(finding) || finding === chosen);
  const notes = report.findings.filter((finding) => !standsOut(finding)).length;
  const index = chosen ? shown.indexOf(chosen) : -1;
  const activeId = index === -1 ? undefined : `${listId}-${index}`;
  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: 'nearest' });
  }, [activeId]);

  function onKeyDown(event: KeyboardEvent): void {
    const next = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: shown.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    if (shown[next]) onChoose(shown[next].id);
  }

  return (
    <div className="audit-findings">
      {shown.length > 0 ? (
        <div role="listbox" aria-label="Findings" aria-activedescendant={activeId} tabIndex={0} onKeyDown={onKeyDown}>
          {shown.map((finding, at) => (
            <div
              key={finding.id}
              id={`${listId}-${at}`}
              role="option"
              aria-selected={finding === chosen}
              onClick={() => onChoose(finding.id)}
            >
              <FindingRow finding={finding} />
            </div>
          ))}
        </div>
      ) : (
        <NoFindings report={report} />
      )}
      <Exposure serverId={serverId} report={report} />
      <p className="audit-aside row wraps">
        {notes > 0 && (
          <button type="button" className="link" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? 'Hide' : 'Show'} {plural(notes, 'note')}
          </button>
        )}
        {chosen && (
          <button type="button" className="link" onClick={() => onChoose(null)}>
            What this audit does not cover
          </button>
        )}
      </p>
    </div>
  );
}
