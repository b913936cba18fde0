// What can be done with the script in view. Its menu and the palette both come from here.
import type { ShownScript } from '../../shared/scripts.ts';
import { act, adviseOnExport } from '../workbench/app-store.ts';
import type { Command } from '../workbench/contribution.ts';
import {
  applyEdit,
  isRunnable,
  openScriptDialog,
  present,
  runScript,
  runSelectedStep,
  runUnconfined,
  showComparison,
  useScripts,
} from './scripts-store.ts';

type Offer = Omit<Command, 'group'>;

const offered = (...offers: (Offer | false)[]): Offer[] => offers.filter((offer) => offer !== false);

export function menuCommands({ id, problem, own, trusted, rehearsals, canUndo }: ShownScript): Offer[] {
  const script = { scriptId: id };
  return offered(
    canUndo && { title: 'Undo the last change', run: () => applyEdit(id, { action: 'undo' }) },
    !problem && { title: 'Title and words to hide…', run: () => openScriptDialog({ kind: 'details' }) },
    trusted && { title: 'Show what it starts…', run: () => openScriptDialog({ kind: 'launches' }) },
    trusted && { title: 'Add its servers to the sidebar', run: () => act('addScriptServers', script) },
    rehearsals > 1 && {
      title: 'Compare the last two rehearsals',
      run: async () => showComparison(await act('compareRehearsals', script)),
    },
    !problem && { title: 'Export as a web page…', run: () => exportPage(script) },
    !problem && { title: 'Use a capture as the rehearsal…', run: () => act('chooseRehearsal', script) },
    !problem && {
      title: own ? 'Move the file to a folder of yours…' : 'Move the file…',
      run: () => act('moveScript', script),
    },
    { title: 'Remove this script…', run: () => openScriptDialog({ kind: 'remove' }) },
  );
}

export function scriptCommands(script: ShownScript): Command[] {
  const { id, steps, rehearsedAt } = script;
  const { selected: index, run } = useScripts.getState();
  const runnable = isRunnable(script);
  const key = steps[index]?.key ?? '';
  return [
    ...offered(
      runnable && { title: 'Present', key: 'F5', bare: true, run: () => present(id, false) },
      rehearsedAt !== undefined && {
        title: 'Present from the recording',
        key: 'F6',
        bare: true,
        run: () => present(id, true),
      },
      runnable && { title: 'Present with speaker notes', run: () => present(id, false, true) },
      rehearsedAt !== undefined && {
        title: 'Present from the recording, with speaker notes',
        run: () => present(id, true, true),
      },
      runnable && { title: 'Rehearse', run: () => runScript(id, 'rehearsal') },
      runnable && { title: 'Check before presenting', run: () => runScript(id, 'check') },
      runnable &&
        steps[index]?.kind !== 'slide' && {
          title: 'Run the selected step',
          key: 'Enter',
          run: () => runSelectedStep(id),
        },
      run?.outcomes[key]?.lacksSandbox === true && {
        title: 'Run the step without a sandbox',
        run: () => runUnconfined(id, key),
      },
      run?.active === true && { title: "Stop the script's servers", key: '.', run: () => act('endRun', undefined) },
      index > 0 && {
        title: 'Move the step up',
        key: 'ArrowUp',
        run: () => applyEdit(id, { action: 'move', index, to: index - 1 }),
      },
      index < steps.length - 1 && {
        title: 'Move the step down',
        key: 'ArrowDown',
        run: () => applyEdit(id, { action: 'move', index, to: index + 1 }),
      },
      script.trusted && {
        title: 'Add a slide before the step',
        run: () => applyEdit(id, { action: 'add slide', index }),
      },
      steps.length > 0 && { title: 'Remove the step', run: () => applyEdit(id, { action: 'remove', index }) },
    ),
    ...menuCommands(script),
  ].map((command) => ({ ...command, group: 'Script' }));
}

async function exportPage(script: { scriptId: string }): Promise<void> {
  const exported = await act('shareScript', script);
  if (!exported) return;
  const { name, onScreen, unrecorded } = exported;
  const source = onScreen ? 'the rehearsal on screen' : 'the rehearsal in which the most steps passed';
  const steps = unrecorded.length === 1 ? `Step ${unrecorded[0]} has` : `Steps ${unrecorded.join(', ')} have`;
  const warning = `${steps} no recorded answer, and the page says so. Rehearse, then export again.`;
  adviseOnExport(`${name}, from ${source}`, unrecorded.length > 0 ? warning : undefined);
}
