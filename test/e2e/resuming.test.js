import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contentOf } from '../support/scratch.js';
import { startSdkHttp } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const legacy = (url, ...more) => ['open', '--url', url, '--protocol', '2025-11-25', ...more];
const storedEntries = (home) =>
  contentOf(join(home, 'data', 'captures'))
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

test('a stream dropped in mid-call resumes, with every step shown and every event delivered once', async () => {
  const ui = await openApp(legacy(await startSdkHttp(), '--reconnection-interval', '2500'));
  await ui.run('slow_count', { steps: '12', stepMs: '500' });
  await expectSoon(ui.result.getByRole('progressbar')).toBeVisible();
  await ui.press('Drop stream');
  await expectSoon(ui.page.getByText(/tools\/call stream is down\. Attempt 1 in \d\.\d s/)).toBeVisible();
  await expectSoon(ui.result).toContainText(
    /Survived 1 dropped stream: [1-9]\d* events replayed, 0 duplicates\.Counted to 12\./,
  );

  await ui.filter('kind:event');
  await expectSoon(ui.rows()).toHaveText([
    /stream droppedby you, after event e-\d+/,
    /waiting to reconnectattempt 1 of 2 in 2.5 s/,
    /reconnect 1 of 2GET with Last-Event-ID: e-\d+/,
    /stream resumed\d+ events replayed, 0 duplicates/,
  ]);
  const progress = storedEntries(ui.home).filter(({ method }) => method === 'notifications/progress');
  expect(progress.map(({ message }) => message.params.progress)).toEqual(
    Array.from({ length: 12 }, (_, index) => index + 1),
  );

  await ui.filter('tool:slow_count');
  await ui.rows('slow_count').click();
  await ui.tab('HTTP');
  await expectSoon(ui.detail).toContainText(/POST http.*GET http.*last-event-id: e-\d+/);
});

test('a detached session is resumed after the app restarts, with no initialize; once ended, it says that it expired', async () => {
  const first = await openApp(legacy(await startSdkHttp()));
  await first.status('Connected');
  await first.button(/^session /).click();
  await expect.poll(() => first.app.evaluate(({ clipboard }) => clipboard.readText())).toMatch(/^[\w-]{36}$/);
  const sessionId = await first.app.evaluate(({ clipboard }) => clipboard.readText());
  await first.press('Detach');
  await first.status('Detached');
  await first.quit();

  const ui = await openApp([], { home: first.home });
  await ui.status('Not connected');
  await ui.press('Resume');
  await ui.run('echo', { text: 'still here' });
  await expectSoon(ui.result).toContainText('still here');
  await expectSoon(ui.page.locator('header')).toContainText(`resumed session ${sessionId.slice(0, 4)}…porthole-demo`);
  expect(storedEntries(ui.home).filter(({ method }) => method === 'initialize')).toHaveLength(1);

  await ui.press('Disconnect');
  await ui.press('Resume session…');
  await ui.field('Session id').fill(` ${sessionId} `);
  await ui.page.keyboard.press('Enter');
  await expectSoon(ui.page.getByRole('alert')).toContainText(`The session ${sessionId} has expired`);
  await ui.press('Start a fresh session');
  await ui.status('Connected');

  await ui.press(/^127\.0\.0\.1|^http.* today/);
  await expectSoon(ui.rows('detached')).toContainText('is left alive');
});

test('the HTTP demo shows Retry, Reconnect, an expiry, and a resume after a restart, offline', async () => {
  const first = await openApp();
  await first.press(/Demo over HTTP/);
  await first.run('go_offline', { seconds: '60' });
  await expectSoon(first.page.getByText('The reconnection attempts are used up.')).toBeVisible();
  await first.run('go_offline', { seconds: '0' });
  await expectSoon(first.result).toContainText('refused for 0 s');
  await first.press('Retry');
  await expectSoon(first.rows('stream resumed')).toBeVisible();

  await first.run('forget_sessions');
  await expectSoon(first.page.getByText('The session expired, so a fresh one was started.')).toBeVisible();
  await first.status('Connected');
  const session = await first.button(/^session /).getAttribute('title');
  await first.press('Reconnect');
  await expectSoon(first.button(/^session /)).not.toHaveAttribute('title', session);
  await first.press('Detach');
  await first.status('Detached');
  await first.quit();

  const ui = await openApp([], { home: first.home });
  await ui.press('Resume');
  await ui.run('echo', { text: 'revived' });
  await expectSoon(ui.result).toContainText('revived');
});
