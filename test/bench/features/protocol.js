import { setTimeout as sleep } from 'node:timers/promises';
import { serverScript } from '../../support/paths.js';
import { command } from '../cases.js';
import { withWindow } from '../measure.js';

const RESULT = '[data-pane=Result]';
const ROWS = '[aria-label=Resources] [role=option]';
const shelf = (count) => ['--', process.execPath, serverScript('shelf.js'), String(count)];

const inWindow = (count, work) => () =>
  withWindow(['open', ...shelf(count)], async (ui) => {
    const tab = (name) => ui.page.getByRole('tab', { name });
    await tab(`Resources ${count.toLocaleString('en')}`).waitFor();
    await sleep(1000);
    return work(ui, (name) => tab(name).click());
  });

const resources = (count) =>
  inWindow(count, async (ui, show) => {
    const open = (await ui.measure(() => show('Resources'), ROWS, 'Book 1')).ms;
    const { ms } = await ui.measure(() => ui.page.getByText('Book 2', { exact: true }).click(), RESULT, 'text of');
    const find = (await ui.type('Find a resource', `book/${count - 1}`, `${ROWS}:first-child`, `Book ${count - 1}`)).ms;
    await show(/^Tools/);
    await ui.fill('rename', {});
    const { ms: change, gap } = await ui.press('Run', '[role=tab]', 'Resources.*\\*');
    return { ms, open, find, change, gap };
  });

export const CASES = {
  'resources-10': resources(10),
  'resources-50k': resources(50_000),
  prompt: inWindow(10, async (ui, show) => {
    await show('Prompts');
    const complete = (await ui.type('title', 'Emma', '.suggestions', 'Emma again')).ms;
    return { ms: (await ui.press('Get', RESULT, 'Review it')).ms, complete };
  }),
  elicitation: inWindow(10, async (ui) => ({
    ms: (await ui.press('Run', 'dialog', 'Which one')).ms,
    answer: (await ui.press('Accept', RESULT, 'Answered')).ms,
  })),
  'cli-read': async () => ({ ms: await command(['read', 'shelf://book/1', ...shelf(10)]) }),
  'cli-resources-50k': async () => ({ ms: await command(['list', 'resources', ...shelf(50_000)]) }),
};
