import type { ToolAddon } from '../tools/addon.ts';
import { openDialog } from '../workbench/app-store.ts';
import { fillIn, FUZZ_DIALOG } from './fuzz-store.ts';

export const addon: ToolAddon = {
  Action: ({ tool }) => (
    <>
      <button type="button" title="Put an example into the fields that are empty" onClick={() => void fillIn(tool)}>
        Fill in
      </button>
      <button type="button" title="Look for inputs that break this tool" onClick={() => openDialog(FUZZ_DIALOG)}>
        Try many inputs
      </button>
    </>
  ),
};
