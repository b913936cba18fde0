import type { ReactNode } from 'react';
import { Dialog } from '../ui/Dialog.tsx';
import { describeKey } from '../ui/keys.ts';
import { closeDialog } from '../workbench/app-store.ts';
import { actionCommands } from './commands.ts';

const EVERYWHERE = [
  ['Move through a list', '↑ ↓ Home End'],
  ['Move between tabs, or resize a pane from its divider', '← →'],
  ['Close a dialog, or restore the layout', 'Esc'],
];

export function Shortcuts(): ReactNode {
  const bound = actionCommands().flatMap((command) => (command.key ? [[command.title, describeKey(command)]] : []));
  return (
    <Dialog title="Keyboard shortcuts" onClose={closeDialog}>
      <table className="grid">
        <tbody>
          {[...bound, ...EVERYWHERE].map(([title, key]) => (
            <tr key={title}>
              <td>{title}</td>
              <td>
                <kbd className="chip">{key}</kbd>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <div className="row dialog-buttons">
        <span className="dim grow">These apply to what is in view. The palette has everything else.</span>
        <button type="button" onClick={closeDialog}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
