import './checks.css';
import { type ReactNode, useEffect, useState } from 'react';
import { ask } from '../bridge.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { closeDialog } from '../workbench/app-store.ts';
import { Faults, Tally } from './Faults.tsx';
import { Changes, Tokens } from './ToolFacts.tsx';

export interface Checked {
  captureId: string;
  /** One of several that it holds. */
  server?: string;
}

/** The checks of an earlier capture, or of one that a tap is writing. */
export default function CaptureChecks({ captureId, server }: Checked): ReactNode {
  const [turn, setTurn] = useState(0);
  const { value, problem } = useLoaded(String(turn), () => ask('getCaptureChecks', { captureId, server }));
  useEffect(() => {
    const timer = value?.behind ? setTimeout(() => setTurn((last) => last + 1)) : undefined;
    return () => clearTimeout(timer);
  }, [value]);
  const { report } = value ?? {};
  return (
    <Dialog title={`Checks of ${server ?? 'this capture'}`} onClose={closeDialog}>
      {problem && <ProblemView problem={problem} />}
      <div className="row">
        {value ? <Tally {...value} /> : <span className="dim grow">{!problem && 'Checking…'}</span>}
        <button type="button" onClick={closeDialog}>
          Close
        </button>
      </div>
      {report && <Faults report={report} captureId={captureId} onShow={closeDialog} />}
      <div className="stack tool-facts">
        {report?.changes && <Changes changes={report.changes} />}
        {report?.tools && <Tokens tools={report.tools} />}
      </div>
    </Dialog>
  );
}
