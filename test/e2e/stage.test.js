import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { scriptFile, serverOf } from '../support/scripts.js';
import { expectSoon, openApp } from '../support/window.js';

const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';

const slideOf = ({ page }) => page.getByRole('dialog', { name: 'Presenter' });

test('an App fits the stage and keeps its state, and long notes and lists scroll', async () => {
  const script = scriptFile(
    `
  - { title: Plan the budget, note: Drag a slider., call: get-budget-data }
  - { title: What it offers, note: "${'A line of the note.\\n'.repeat(7)}", request: tools/list }
  - { title: Much to say, server: demo, call: echo, arguments: { text: "${'More.\\n'.repeat(22)}" } }
  - { slide: Thank you, note: Questions? }`,
    { server: `${serverOf('server-budget-allocator', '--stdio')}  demo:\n    demo: stdio\n` },
  );
  const ui = await openApp(['open', script]);
  const { page } = ui;
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  const slider = page.frameLocator('iframe').locator('input[type=range]').first();
  const step = (name) => page.getByRole('listbox', { name: "The script's steps" }).getByText(name).click();
  await ui.press('Allow');
  await ui.press('Run this step');
  await slider.fill('77');
  await step('Thank you');
  await expectSoon(page.locator('iframe')).toBeHidden();
  await ui.press('Configs on this machine');
  await page.getByRole('navigation').getByRole('button', { name: 'The show', exact: true }).click();
  await step('Plan the budget');
  await expectSoon(page.locator('iframe')).toBeVisible();
  await expectSoon(slider).toHaveValue('77');

  await ui.press('Present');
  await ui.press('→ Send');
  const slide = slideOf(ui);
  await expectSoon(slide.locator('iframe')).toBeVisible();
  await slider.evaluate((input) => (input.value = '66'));
  for (const [width, height] of [
    [1440, 900],
    [1280, 720],
  ]) {
    await page.setViewportSize({ width, height });
    const overflow = () => slider.evaluate(() => document.documentElement.scrollHeight - innerHeight);
    await expect.poll(overflow, { timeout: 20_000 }).toBeLessThanOrEqual(0);
    const box = await slide.locator('iframe').evaluate((frame) => frame.getBoundingClientRect().toJSON());
    expect(box.width).toBeGreaterThan(0.9 * width);
    expect(box.bottom).toBeLessThan(height);
  }
  await keys('v');
  await expectSoon(slide.getByRole('region', { name: 'Request' })).toBeVisible();
  await keys('v', 't');
  await ui.filter('method:tools/call');
  await ui.rows('tools/call').click();
  await expectSoon(ui.detail).toContainText('content');
  await expectSoon(ui.button('Edit and resend')).toBeHidden();
  await keys('Escape', 'ArrowRight', 'ArrowRight');
  await expectSoon(slide.getByRole('list', { name: 'The tools' })).toContainText('get-budget-data');
  await expectAccessible(ui);
  const note = slide.locator('.slide-note');
  const inLines = (name) =>
    note.evaluate((box, what) => box[what] / Number.parseFloat(getComputedStyle(box).lineHeight), name);
  expect(await inLines('clientHeight')).toBeCloseTo(4, 0.9);
  await keys('ArrowDown');
  expect(await inLines('scrollTop')).toBeCloseTo(3, 0.9);

  await keys('ArrowRight', 'ArrowRight');
  await expectSoon(ui.result).toContainText('More.');
  await keys('ArrowDown', 'ArrowDown');
  await expectSoon(slide).toContainText('3 of 4');
  expect(await ui.result.evaluate((box) => box.scrollTop)).toBeGreaterThan(0);
  await keys('ArrowDown');
  await expectSoon(slide.getByRole('heading', { level: 1 })).toHaveText('Thank you');
  await keys('Home');
  await expectSoon(slide.locator('iframe')).toBeVisible();
  await expectSoon(slider).toHaveValue('66');
  await keys('Escape');
  await expectSoon(page.locator('iframe')).toHaveCount(0);
});

test('the notes window shows private notes masked, takes the keys, can do nothing else, and closes with the show', async () => {
  const script = scriptFile(' [{ title: Say it, call: echo, arguments: { text: Hello } }]', {
    more: 'hide: [Globex]\n',
  });
  const ui = await openApp(['open', script], { env: { GITHUB_TOKEN: TOKEN } });
  const { app, page } = ui;
  await ui.press('Allow');
  await ui.press('Add a slide before the step');
  await expectSoon(ui.field('Title')).toHaveValue('Untitled slide');
  await expectSoon(ui.field('Title')).toBeFocused();
  await page.keyboard.insertText('Welcome');
  await expectSoon(ui.field('Title')).toHaveValue('Welcome');
  await ui.field('Speaker notes').fill(`Thank Globex for ${TOKEN}`);
  await app.evaluate(({ screen }) => {
    const [first] = screen.getAllDisplays();
    screen.getAllDisplays = () => [first, { id: first.id + 1, workArea: { x: 30, y: 40, width: 700, height: 500 } }];
  });
  const opening = app.waitForEvent('window');
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Search or run' }).fill('Present with speaker notes');
  await page.keyboard.press('Enter');
  const notes = await opening;
  const main = notes.getByRole('main');
  await expectSoon(main).toContainText(/1 of 2.*\d:\d\dWelcomeThank •••• hidden for •••• GITHUB_TOKEN.*Next: Say it/s);
  expect(readFileSync(script, 'utf8')).toMatch(/slide: Welcome, speakerNotes: .*Globex for \[masked/);
  await expectSoon(slideOf(ui)).not.toContainText('Thank');
  expect(await notes.evaluate(() => [screenX, screenY, typeof require])).toEqual([30, 40, 'undefined']);
  for (const name of ['getState', 'getRun', 'toggleNotes'])
    expect((await notes.evaluate((asked) => window.porthole.request(asked), name)).problem.message).toContain(
      'not allowed',
    );
  await expectAccessible({ page: notes });

  await notes.keyboard.press('ArrowRight');
  await expectSoon(main).toContainText('echo: not sent yet');
  await notes.keyboard.press('Space');
  await expectSoon(ui.result).toContainText('Hello');
  await expectSoon(main).toContainText(/echo: answered.*Next: the end/s);
  await page.keyboard.press('n');
  await expect.poll(() => app.windows().length).toBe(1);
  await Promise.all([app.waitForEvent('window'), page.keyboard.press('n')]);
  await page.keyboard.press('Escape');
  await expect.poll(() => app.windows().length).toBe(1);

  await expectSoon(slideOf(ui)).toBeHidden();
  await page.keyboard.press('F5');
  await Promise.all([app.waitForEvent('window'), ui.press('N Notes')]);
  const quit = app.waitForEvent('close');
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.fromId(1).close());
  await quit;
});
