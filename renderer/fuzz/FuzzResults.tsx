import type { ReactNode } from 'react';
import { clip } from '../../shared/format.ts';
import {
  describeFinding,
  describeTally,
  FUZZ_RULES,
  type FuzzReport,
  fuzzVerdict,
  isConclusive,
} from '../../shared/fuzz.ts';
import { jsonObject } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { SaveCallButton } from '../scripts/SaveCall.tsx';
import type { Tool } from '../tools/tools-store.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { takesCalls } from '../workbench/connecting.ts';
import { runFinding } from './fuzz-store.ts';

interface Props {
  server: ServerState;
  tool: Tool;
  report: FuzzReport;
  running: boolean;
}

export function FuzzResults({ server, tool, report, running }: Props): ReactNode {
  const { findings, tools } = report;
  const tone = findings.length > 0 ? 'error' : !running && isConclusive(report) ? 'ok' : undefined;
  return (
    <>
      <p className="wrapped" role="status" aria-busy={running}>
        <strong className={tone}>
          <SafeText text={`${running ? 'So far: ' : ''}${fuzzVerdict(report)}`} />
        </strong>{' '}
        <span className="dim">{tools.map(describeTally)}</span>
      </p>
      {findings.map((finding, index) => (
        <section key={index} className="stack fuzz-finding" aria-label={`${finding.rule} ${index + 1}`}>
          <div className="row">
            <b className="error grow">{finding.rule}</b>
            <button
              type="button"
              title="Send it on your own connection"
              disabled={running || !takesCalls(server)}
              onClick={() => void runFinding(tool, finding.toolArguments)}
            >
              Run
            </button>
            {!running && (
              <SaveCallButton
                serverId={tool.serverId}
                method="tools/call"
                params={() =>
                  jsonObject([
                    ['name', JSON.stringify(tool.name)],
                    ['arguments', finding.toolArguments],
                  ])
                }
              />
            )}
          </div>
          <code className="wrapped">
            <SafeText text={clip(finding.toolArguments, 400)} />
          </code>
          <p className="wrapped">
            <SafeText text={describeFinding(finding)} /> <span className="dim">{FUZZ_RULES[finding.rule]}</span>
          </p>
          {finding.evidence && (
            <details>
              <summary>What the server last said</summary>
              <pre className="wrapped">
                <SafeText text={finding.evidence} />
              </pre>
            </details>
          )}
        </section>
      ))}
    </>
  );
}
