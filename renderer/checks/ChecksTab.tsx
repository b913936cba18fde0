import './checks.css';
import { type ReactNode, useEffect } from 'react';
import { withFreshProbes } from '../../shared/probes.ts';
import { REPORT_FORMATS, type ReportFormat } from '../../shared/reports.ts';
import type { ServerState } from '../../shared/servers.ts';
import { useForgetting } from '../ui/hooks.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { Split } from '../ui/panes.tsx';
import { OldNotice } from '../workbench/OldNotice.tsx';
import { forgetSaving, probeServer, refreshChecks, saveChecks, surveyServer, useChecks } from './checks-store.ts';
import { Faults, faultsOf, Tally } from './Faults.tsx';
import { Probes } from './Probes.tsx';
import { Changes, Tokens } from './ToolFacts.tsx';

export default function ChecksTab({ server }: { server: ServerState }): ReactNode {
  const { profile, captureId, session, launched } = server;
  const serverId = profile.id;
  const { report, behind, problem, savedTo, probing, probed } = useChecks((all) => all[serverId]) ?? {};
  // In view, a backlog is read without the pauses that are made for it otherwise.
  const backlog = behind && report;
  useEffect(() => void refreshChecks(serverId), [serverId]);
  useEffect(() => void (backlog && refreshChecks(serverId)), [serverId, backlog]);
  useForgetting(savedTo, () => forgetSaving(serverId));
  if (captureId === undefined) return null;
  if (problem) {
    return (
      <div className="scrolls">
        <ProblemView problem={problem} />
      </div>
    );
  }
  if (!report) return <Empty>Checking…</Empty>;
  return (
    <>
      <OldNotice stamp={launched} server={server} />
      <div className="toolbar ruled">
        <Tally report={withFreshProbes(report, probed, server.now)} behind={behind === true}>
          {' of this connection.'}
          {savedTo && ` Saved as ${savedTo}`}
        </Tally>
        <button
          type="button"
          disabled={!session}
          title="Ask for the tools, resources, templates and prompts"
          onClick={() => void surveyServer(serverId)}
        >
          Check every list
        </button>
        <button
          type="button"
          disabled={probing}
          title="Send requests that the server must refuse or survive. No real tool is called."
          onClick={() => void probeServer(serverId)}
        >
          {probing ? 'Probing…' : 'Probe the server'}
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
          {faultsOf(report).length === 0 && !probed ? (
            <Empty>
              {report.messages > 0 ? 'Nothing is wrong so far.' : 'The server has sent nothing to check.'} Each message
              is checked as it comes, so use the server to cover more of it.
            </Empty>
          ) : (
            <div className="scrolls stack" tabIndex={0}>
              {probed && <Probes probed={probed} server={server} />}
              <Faults report={report} captureId={captureId} />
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
