import { test } from 'vitest';
import { pythonNotes, typeScriptNotes } from '../support/projects.js';
import { expectSoon, openApp } from '../support/window.js';

const partsOf = ({ page }) => ({
  rerun: (hasText) => page.getByRole('region', { name: 'Rerun on save' }).getByRole('listitem').filter({ hasText }),
  tool: (hasText) => page.getByRole('listbox', { name: 'Tools' }).getByRole('option').filter({ hasText }),
  failing: page.getByRole('figure', { name: 'Failing line' }).first(),
  alert: page.getByRole('region', { name: 'Server', exact: true }).getByRole('alert').first(),
});

test('a TypeScript server is followed through a new tool, an exception, a syntax error and a regression', async () => {
  const notes = typeScriptNotes();
  const ui = await openApp();
  const { rerun, tool, alert, failing } = partsOf(ui);
  await ui.add({ command: 'node', arguments: [notes.path('server.js')] }, 'Add without starting');
  await ui.page.keyboard.press('Control+k');
  await ui.page.keyboard.type('Reload options');
  await ui.page.keyboard.press('Enter');
  await ui.field('Build command').fill(notes.build);
  await ui.press('Save and switch on');
  await expectSoon(ui.page.getByRole('switch')).toBeChecked();
  await ui.tab('Tools');
  await ui.press('Connect');
  await ui.run('list_notes');
  await expectSoon(rerun('list_notes')).toContainText('first result');
  await ui.press('Rerun on save');
  await ui.run('get_note', { id: '7' });
  await expectSoon(ui.result).toContainText('Buy tea');
  await ui.page.getByLabel('Find a tool').fill('');

  notes.edit('src/server.ts', '// More tools.', "server.registerTool('archive_note', {}, () => text('archived'));");
  await expectSoon(tool('archive_note')).toContainText('new');
  await expectSoon(rerun('get_note id=7')).toContainText('same');
  await expectSoon(ui.rows('reload')).toHaveText([/src.server\.ts was saved.*1 new tool/]);
  await expectSoon(ui.rows('tools/list')).toHaveCount(1);
  // The process id differs each time.
  await rerun('list_notes').getByRole('button', { name: 'changed' }).click();
  await ui.press('Ignore');
  await expectSoon(rerun('list_notes')).toContainText('same');
  await ui.press('Close');

  notes.edit('src/store.ts', 'TITLES[id]', 'TITLES[id + 1]');
  await expectSoon(rerun('get_note id=7')).toContainText('failed');
  await expectSoon(ui.result).toContainText(/It worked before.*reading 'trim'/s);
  await expectSoon(failing).toContainText(/src\/store\.ts:4:\d+in titleOf.*TITLES\[id \+ 1\]/s);
  await failing.locator('.source-lines').evaluate((lines) => {
    lines.style.width = '200px';
    lines.scrollLeft = 150;
  });
  await expectSoon(failing.locator('[aria-current] .source-number')).toBeInViewport({ ratio: 0.9 });

  notes.edit('src/store.ts', 'TITLES[id + 1]', 'TITLES[id');
  await expectSoon(alert).toContainText(/The build failed.*store\.ts:4/s);
  await expectSoon(rerun('list_notes')).toContainText('out of date');

  notes.edit('src/store.ts', 'TITLES[id', 'TITLES[id]');
  notes.edit('src/store.ts', '=> 12', '=> 11');
  await expectSoon(rerun('list_notes')).toContainText('changed');
  await expectSoon(ui.result).toContainText('Buy tea');
  await expectSoon(ui.rows('was saved')).toHaveCount(4);
  await rerun('list_notes').getByRole('button', { name: 'list_notes' }).click();
  await expectSoon(ui.result).toContainText(/text\.count.*− 12.*\+ 11/s);
  await ui.rows('was saved').last().getByRole('img', { name: 'folded' }).click();
  await expectSoon(ui.rows('tools/list').last()).toContainText('4 tools');

  await ui.press('Save these calls as a script for CI');
  await expectSoon(ui.page.getByRole('button', { name: 'Rehearse' })).toBeVisible();
  await expectSoon(ui.page.getByText('get_note').first()).toBeVisible();
  await ui.page.locator('.side-item').first().click();
  await ui.press('Save call…');
  await expectSoon(ui.page.getByLabel('Add it to')).toHaveValue(/^script-/);
});

test('so is a Python server, whose tools and arguments stay while it cannot start', async () => {
  const notes = pythonNotes();
  const ui = await openApp(['open', '--', 'python3', notes.path('server.py')]);
  const { rerun, tool, alert, failing } = partsOf(ui);
  await ui.run('get_note', { id: '7' });
  await ui.page.getByLabel('Find a tool').fill('');
  await ui.page.getByRole('switch', { name: 'Reload on save' }).click();
  await expectSoon(ui.field('Last reload')).toHaveText('watching');

  notes.edit('server.py', '"get_note": title_of', '"get_note": title_of, "archive_note": str');
  await expectSoon(tool('archive_note')).toContainText('new');
  await expectSoon(rerun('get_note id=7')).toContainText('same');

  notes.edit('store.py', '.strip()', '.trim()');
  await expectSoon(rerun('get_note id=7')).toContainText('failed');
  await expectSoon(ui.result).toContainText("no attribute 'trim'");
  await expectSoon(failing).toContainText(/store\.py:5in title_of.*\.trim\(\)/s);

  notes.edit('store.py', '.trim()', '.upper(');
  await expectSoon(alert).toContainText('SyntaxError');
  await expectSoon(ui.button('Check its environment')).toBeHidden();
  await expectSoon(failing).toContainText(/store\.py:5SyntaxError.*\.upper\(/s);
  await expectSoon(ui.field('Last reload')).toContainText(/store\.py.*failed/);
  await expectSoon(ui.field('id')).toHaveValue('7');
  await expectSoon(tool('archive_note')).toBeVisible();

  notes.edit('store.py', '.upper(', '.upper()');
  await expectSoon(rerun('get_note id=7')).toContainText('changed');
  await expectSoon(ui.result).toContainText(/− "Buy tea".*\+ "BUY TEA"/s);
});
