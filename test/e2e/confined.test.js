import { fileURLToPath } from 'node:url';
import { test } from 'vitest';
import { currentMachine } from '../../electron/environment/machine.ts';
import { findConfinement } from '../../electron/sandbox/sandbox.ts';
import { openScript, scriptFile } from '../support/scripts.js';
import { expectSoon, openApp } from '../support/window.js';

const FETCHER = fileURLToPath(new URL('../servers/fetcher.js', import.meta.url));
const { confinement } = await findConfinement(currentMachine());

test.runIf(confinement === 'bubblewrap')(
  'a server is confined from its options, its requests are rows, and an earlier script of it is confined too',
  async () => {
    const ui = await openApp();
    await ui.add({ command: process.execPath, arguments: [FETCHER] });
    await ui.status('Connected');
    const server = `    command: ${JSON.stringify(process.execPath)}\n    args: ${JSON.stringify([FETCHER])}\n`;
    await openScript(ui, scriptFile('\n  - request: tools/list', { server }));
    await ui.press('Allow');
    await ui.press('Run this step');
    await expectSoon(ui.rows('step passed')).toHaveCount(1);
    await expectSoon(ui.rows('It may reach')).toHaveCount(0);

    await ui.page.locator('.side-item').first().click();
    await ui.tab('Connection');
    await ui.field('Confine').check();
    await ui.press('+ Add allowed host');
    await ui.field('allowed host 1').fill('https://api.test/');
    await expectSoon(ui.option('sandbox.allowHosts').getByRole('alert')).toContainText('such as api.example.com');
    await ui.press('Remove allowed host 1');
    await ui.press('Restart');
    await expectSoon(ui.rows('It may reach no host')).toHaveCount(1);
    await expectSoon(ui.page.getByTitle('Runs in the sandbox')).toHaveText('confined');

    await ui.tab('Tools');
    await ui.run('fetch', { url: 'https://tags.test/v1/notes/7' });
    await expectSoon(ui.result).toContainText('403');
    await ui.rows('GET tags.test').click();
    await expectSoon(ui.rows('GET tags.test')).toContainText('/v1/notes/7 ⇒ tried to send');
    await expectSoon(ui.detail).toContainText('Nothing left the sandbox');

    await ui.page.locator('.side-item', { hasText: 'The show' }).first().click();
    await expectSoon(ui.page.getByText('main runs in the sandbox of the saved server')).toBeVisible();
    await ui.press('Run this step');
    await expectSoon(ui.rows('step passed')).toHaveCount(1);
    await ui.filter('"may reach"');
    await expectSoon(ui.rows('It may reach no host')).toHaveCount(1);
  },
);
