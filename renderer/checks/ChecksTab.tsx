import './checks.css';
import { type ReactNode, useEffect } from 'react';
import { CHECK_RULES, type CheckRule, specificationOf } from '../../shared/check-rules.ts';
import { byRule } from '../../shared/check-sections.ts';
import { type CheckFinding, tallyOf } from '../../shared/checks.ts';
import { formatCount, plural } from '../../shared/format.ts';
import { failingFindings, REPORT_FORMATS, type ReportFormat } from '../../shared/reports.ts';
import type { ServerState } from '../../shared/servers.ts';
import { act } from '../shell/app-store.ts';
import { showEntry } from '../traffic/traffic-store.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { Split } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { refreshChecks, saveChecks, surveyServer, useChecks } from './checks-store.ts';
import { Changes, Tokens } from './ToolFacts.tsx';

interface GroupProps {
  rule: CheckRule;
  findings: CheckFinding[];
  revision: string | undefined;
  captureId: string;
}

function RuleGroup({ rule, findings, revision, captureId }: GroupProps): ReactNode {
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
              <button type="button" className="link" onClick={() => void showEntry(captureId, entry)}>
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

export default function ChecksTab({ server: { profile, captureId, session } }: { server: ServerState }): ReactNode {
  const serverId = profile.id;
  const { report, behind, problem, savedTo } = useChecks((all) => all[serverId]) ?? {};
  useEffect(() => void refreshChecks(serverId), [serverId]);
  if (captureId === undefined) return <Empty>Connect, and all that the server sends is checked as it comes.</Empty>;
  if (problem) {
    return (
      <div className="scrolls">
        <ProblemView problem={problem} />
      </div>
    );
  }
  if (!report) return <Empty>Checking…</Empty>;
  const { findings, messages, revision } = report;
  // Changes have their own place, where they can be read in full.
  const faults = findings.filter(({ rule }) => rule !== 'tool-changed');
  return (
    <>
      <div className="toolbar ruled">
        <strong className={failingFindings(report)[0]?.level ?? (messages > 0 ? 'ok' : 'dim')} role="status">
          {tallyOf({ ...report, findings: faults })}
        </strong>
        <span className="dim clipped grow">
          in {plural(messages, 'message')} of this connection{behind && ', and still reading'}.
          {savedTo && ` Saved as ${savedTo}`}
        </span>
        <button
          type="button"
          disabled={!session}
          title="Ask for the tools, resources, templates and prompts"
          onClick={() => void surveyServer(serverId)}
        >
          Check every list
        </button>
        <select
          aria-label="Save the checks"
          value=""
          onChange={({ target }) => void saveChecks(serverId, target.value as ReportFormat)}
        >
          <option value="" disabled>
            Save as…
          </option>
          {REPORT_FORMATS.map((format) => (
            <option key={format} value={format}>
              {format === 'text' ? 'Text' : format.toUpperCase()}
            </option>
          ))}
        </select>
      </div>
      <Split name="checks" sizes={[undefined, '38%']}>
        <div className="column">
          {faults.length === 0 ? (
            <Empty>
              Nothing is wrong so far. Each message is checked as it comes, so use the server to cover more of it.
            </Empty>
          ) : (
            <div className="scrolls stack">
              {byRule(faults).map(([rule, found]) => (
                <RuleGroup key={rule} rule={rule} findings={found} revision={revision} captureId={captureId} />
              ))}
            </div>
          )}
        </div>
        <div className="column">
          <div className="scrolls stack tool-facts" tabIndex={0}>
            {report.tools ? (
              <>
                <Changes changes={report.changes} />
                <Tokens tools={report.tools} />
              </>
            ) : (
              <p className="dim">No tools have been listed.</p>
            )}
          </div>
        </div>
      </Split>
    </>
  );
}
