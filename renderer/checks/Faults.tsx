import type { ReactNode } from 'react';
import { CHECK_RULES, type CheckRule, specificationOf } from '../../shared/check-rules.ts';
import { byRule } from '../../shared/check-sections.ts';
import { type CheckFinding, type CheckProgress, type CheckReport, tallyOf } from '../../shared/checks.ts';
import { formatCount, plural } from '../../shared/format.ts';
import { failingFindings } from '../../shared/reports.ts';
import { showEntry } from '../traffic/traffic-store.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';

interface GroupProps {
  rule: CheckRule;
  findings: CheckFinding[];
  revision: string | undefined;
  onShow: (entry: number) => void;
}

function RuleGroup({ rule, findings, revision, onShow }: GroupProps): ReactNode {
  const { title, says, fix } = CHECK_RULES[rule];
  const url = specificationOf(rule, revision);
  return (
    <section className="check" data-level={findings[0]?.level} aria-label={title}>
      <div className="row">
        <h2>{title}</h2>
        <code className="dim small">{rule}</code>
      </div>
      <ul>
        {findings.map(({ id, level, where, message, count, entry }) => (
          <li key={id} className="wrapped">
            <span className={level === 'note' ? 'dim' : level}>{level}</span>{' '}
            <code>
              <SafeText text={where} />
            </code>{' '}
            <SafeText text={message} />
            {count > 1 && <span className="dim">{` ${formatCount(count)} times.`}</span>}{' '}
            {entry !== undefined && (
              <button type="button" className="link" onClick={() => onShow(entry)}>
                Show in Traffic
              </button>
            )}
          </li>
        ))}
      </ul>
      <p className="dim">
        <b>Rule.</b> {says}
        <button type="button" className="link" title={url} onClick={() => void act('openLink', { url })}>
          Specification
        </button>
      </p>
      <p className="dim">
        <b>Fix.</b> {fix}
      </p>
    </section>
  );
}

/** Changes have their own place, where they can be read in full. */
export function faultsOf({ findings }: CheckReport): CheckFinding[] {
  return findings.filter(({ rule }) => rule !== 'tool-changed');
}

export function Tally({ report, behind, children }: CheckProgress & { children?: ReactNode }): ReactNode {
  const { messages } = report;
  return (
    <>
      <strong className={failingFindings(report)[0]?.level ?? (messages > 0 ? 'ok' : 'dim')} role="status">
        {tallyOf({ ...report, findings: faultsOf(report) })}
      </strong>
      <span className="dim clipped grow">
        in {plural(messages, 'message')}
        {behind && ' so far'}
        {children}
      </span>
    </>
  );
}

export function Faults({
  report,
  captureId,
  onShow,
}: {
  report: CheckReport;
  captureId: string;
  onShow?: () => void;
}): ReactNode {
  function show(entry: number): void {
    onShow?.();
    void showEntry(captureId, entry);
  }
  return byRule(faultsOf(report)).map(([rule, found]) => (
    <RuleGroup key={rule} rule={rule} findings={found} revision={report.revision} onShow={show} />
  ));
}
