import type { ReactNode } from 'react';
import type { ReportFormat } from '../../shared/reports.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { closeDialog } from '../workbench/app-store.ts';

const FORMATS: [ReportFormat, name: string, use: string][] = [
  ['html', 'HTML', 'One page to read, print and sign'],
  ['json', 'JSON', 'Everything that was seen, for programs'],
  ['sarif', 'SARIF', 'The findings, for code scanning'],
  ['text', 'Text', 'As the command line prints it'],
];

export function SaveDialog({ onSave }: { onSave: (format: ReportFormat) => Promise<void> }): ReactNode {
  function save(format: ReportFormat): void {
    closeDialog();
    void onSave(format);
  }
  return (
    <Dialog title="Save the report" onClose={closeDialog}>
      {FORMATS.map(([format, name, use]) => (
        <div key={format} className="row">
          <button type="button" className="audit-format" aria-description={use} onClick={() => save(format)}>
            {name}
          </button>
          <span className="dim">{use}</span>
        </div>
      ))}
    </Dialog>
  );
}
