import { type ReactNode, useMemo, useState } from 'react';
import { sectionsOf } from '../../shared/audit-sections.ts';
import { type AuditReport, type Sdk, SDKS } from '../../shared/audit.ts';
import { verdictOf } from '../../shared/audit-verdict.ts';
import { failingFindings, REPORT_FORMATS, type ReportFormat } from '../../shared/reports.ts';
import type { ServerState } from '../../shared/servers.ts';
import { LeastEnvironmentDialog } from '../options/LeastEnvironmentDialog.tsx';
import { showEntry } from '../traffic/traffic-store.ts';
import { Empty } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { SectionView } from '../ui/SectionView.tsx';
import { act } from '../workbench/app-store.ts';
import { proposeAudit, showView } from './audit-store.ts';

const FORMAT_NAMES: Record<ReportFormat, string> = { html: 'HTML', sarif: 'SARIF', json: 'JSON', text: 'Text' };

function LeastActions({ serverId, snippets }: { serverId: string; snippets: Record<Sdk, string> }): ReactNode {
  const [copied, setCopied] = useState<Sdk>();
  const [applying, setApplying] = useState(false);
  return (
    <div className="row wraps">
      <button type="button" className="primary" onClick={() => setApplying(true)}>
        Give it only this
      </button>
      {applying && (
        <LeastEnvironmentDialog
          serverId={serverId}
          onClose={() => setApplying(false)}
          onApplied={() => showView(serverId, 'variables')}
        />
      )}
      {(Object.keys(SDKS) as Sdk[]).map((sdk) => (
        <button
          key={sdk}
          type="button"
          onClick={() => void act('copyText', { text: snippets[sdk] }).then(() => setCopied(sdk))}
        >
          Copy for {SDKS[sdk]}
        </button>
      ))}
      <span className="dim" role="status">
        {copied && `Copied as options for the ${SDKS[copied]} SDK.`}
      </span>
    </div>
  );
}

export function ReportView({
  server: { profile, captureId },
  report,
}: {
  server: ServerState;
  report: AuditReport | undefined;
}): ReactNode {
  const serverId = profile.id;
  const [savedTo, setSavedTo] = useState<string>();
  const sections = useMemo(() => (report ? sectionsOf(report) : []), [report]);
  if (!report) {
    return (
      <Empty>
        A run with decoys makes a report: which secrets the server can see, reads, leaks or sends on.
        <button type="button" onClick={() => proposeAudit(serverId, false)}>
          Run with decoys…
        </button>
      </Empty>
    );
  }
  const { least, problem } = report;
  // What the user asked for comes first; the saved page starts with the server.
  const leading = problem ? ['Server'] : least ? ['Least environment', 'Findings'] : ['Findings'];
  const ordered = [
    ...leading.flatMap((first) => sections.filter(({ title }) => title === first)),
    ...sections.filter(({ title }) => !leading.includes(title)),
  ];
  return (
    <>
      <div className="toolbar ruled wraps">
        <strong className={problem || failingFindings(report).length > 0 ? 'error' : 'ok'}>{verdictOf(report)}</strong>
        <span className="dim clipped grow" role="status">
          {savedTo && <SafeText text={`Saved to ${savedTo}`} />}
        </span>
        <button
          type="button"
          title="Mark what an earlier report already had"
          onClick={() => void act('chooseBaseline', { serverId })}
        >
          Compare with a baseline…
        </button>
        <span className="dim">Save as</span>
        <div className="segmented" role="group" aria-label="Save the report">
          {REPORT_FORMATS.toReversed().map((format) => (
            <button
              key={format}
              type="button"
              onClick={() => void act('saveAuditReport', { serverId, format }).then(setSavedTo)}
            >
              {FORMAT_NAMES[format]}
            </button>
          ))}
        </div>
      </div>
      <div className="scrolls stack" role="document" aria-label="Audit report" tabIndex={0}>
        {ordered.map((section) => (
          <SectionView
            key={section.title}
            section={section}
            onShowEntry={captureId ? (entry) => void showEntry(captureId, entry) : undefined}
          >
            {section.title === 'Least environment' && least?.state === 'found' && (
              <LeastActions serverId={serverId} snippets={least.snippets} />
            )}
          </SectionView>
        ))}
      </div>
    </>
  );
}
