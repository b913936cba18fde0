import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { deviceRoutes, freeRedirectUri, startOAuth } from '../support/oauth.js';
import { portsOf } from '../support/processes.js';
import { contentOf } from '../support/scratch.js';
import { expectSoon, openApp } from '../support/window.js';

/** The window, with a browser that the test plays. */
async function openWithBrowser(args) {
  const ui = await openApp(args);
  await ui.app.evaluate(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const opened = () => ui.app.evaluate(() => globalThis.opened);
  return {
    ...ui,
    opened,
    steps: ui.page.getByRole('list', { name: 'Steps' }).getByRole('button'),
    step: ui.page.getByRole('region', { name: 'Step' }),
    signedIn: (text) => expectSoon(ui.page.getByLabel('Sign-in status')).toHaveText(text),
    async agree() {
      await expect.poll(opened).toHaveLength(1);
      const page = await fetch(await ui.app.evaluate(() => globalThis.opened.pop()));
      expect(await page.text()).toContain('You can close this tab');
    },
  };
}

test('from a 401 to signed in, a refresh, a step-up and a sign-out, with no token shown or stored', async () => {
  const world = await startOAuth();
  const redirectUri = await freeRedirectUri();
  const ui = await openWithBrowser([]);
  await ui.add(world.endpoint);
  await expectSoon(ui.page.getByRole('button', { name: 'Sign in with OAuth' })).toBeVisible();
  await ui.tab('Authorization');
  await ui.signedIn('OAuth is off');
  await ui.press('Settings');
  await ui.field('Redirect URI').fill(redirectUri);
  await expectAccessible(ui);
  await ui.press('Sign in');
  await ui.agree();
  await ui.status('Connected');
  await ui.signedIn(/Signed in expires in (59|60) min/);
  await expectSoon(ui.steps).toHaveText([
    /^1Challenge401/,
    /^2Resource metadata200/,
    /^3Server metadata200/,
    /^4Register a client201/,
    /^5Ask you in the browser/,
    /^6Check the answer/,
    /^7Exchange the code200/,
  ]);
  await expectSoon(ui.step).toContainText(/grant_type = authorization_code.*Answered 200.*"expires_in": 3600/s);
  await expectAccessible(ui);
  let shown = '';
  for (const step of await ui.steps.all()) {
    await step.click();
    shown += await ui.page.content();
  }

  await ui.press('Tokens');
  await expectSoon(ui.page.getByRole('region', { name: 'Tokens' })).toContainText('"uid": 9007199254740993');
  await expectAccessible(ui);
  shown += await ui.page.content();
  await ui.press('Refresh now');
  await expectSoon(ui.steps.last()).toContainText('Refresh the token200');
  await ui.press('Show in Traffic');
  await expectSoon(ui.detail).toContainText('grant_type');

  await ui.tab('Tools');
  await ui.run('blab');
  await expectSoon(ui.result).toContainText(/Bearer .*access_token/);
  shown += await ui.page.content();
  await ui.run('write');
  await expectSoon(ui.page.getByText('To go on, sign in at')).toBeVisible();
  expect(await ui.opened()).toEqual([]);
  await ui.press('Open the browser');
  await ui.agree();
  await expectSoon(ui.result).toContainText('wrote it');

  await ui.tab('Authorization');
  await ui.press('Sign out');
  await expectSoon(ui.steps.last()).toContainText('Revoke the access token200');
  await ui.signedIn('Not signed in');
  expect(portsOf(ui.app.process().pid)).not.toContain(Number(new URL(redirectUri).port));
  await ui.quit();
  const everything = shown + contentOf(join(ui.home, 'data'));
  expect(world.issued.filter((secret) => everything.includes(secret))).toEqual([]);
});

test('a failed step says why, a wait can be cancelled, and an entered client signs in', async () => {
  const secret = 'made-up-client-secret';
  const world = await startOAuth({ metadata: { registration_endpoint: undefined }, clients: { mine: { secret } } });
  const redirectUri = await freeRedirectUri();
  const ui = await openWithBrowser(['open', '--url', world.endpoint, '--redirect-uri', redirectUri]);
  await ui.press('See the steps');
  await expectSoon(ui.step).toContainText(`Register a client there with the redirect URI ${redirectUri}`);
  await expectAccessible(ui);
  await ui.press('Edit the settings');
  await ui.field('Client id').fill('mine');
  await ui.field('Client secret').fill(secret);
  await ui.press('Sign in');
  await ui.press('Copy the link');
  await expect.poll(() => ui.app.evaluate(({ clipboard }) => clipboard.readText())).toContain('client_id=mine');
  await ui.press('Cancel the sign-in');
  await expectSoon(ui.step).toContainText('cancelled');
  await ui.app.evaluate(() => globalThis.opened.pop());

  await ui.press('Sign in');
  await ui.agree();
  await ui.status('Connected');
  await ui.quit();
  expect(contentOf(join(ui.home, 'data'))).not.toContain(secret);
});

test('a server that lets anyone connect can be signed in to beforehand', async () => {
  const world = await startOAuth({ anonymous: true });
  const ui = await openWithBrowser(['open', '--url', world.endpoint, '--redirect-uri', await freeRedirectUri()]);
  await ui.status('Connected');
  await ui.tab('Authorization');
  await ui.signedIn('Not signed in');
  await expectAccessible(ui);
  await ui.press('Sign in');
  await ui.agree();
  await ui.signedIn(/Signed in/);
  await ui.tab('Tools');
  await ui.run('read');
  await expectSoon(ui.result).toContainText('read it');
});

test("a call's 401 signs in on a double click, a failure offers its option, and a device code is shown", async () => {
  const world = await startOAuth({ anonymous: true, clients: { open: {} } });
  const ui = await openWithBrowser(['open', '--url', world.endpoint]);
  await ui.status('Connected');
  await ui.tab('Authorization');
  await ui.press('Settings');
  await ui.field('Redirect URI').fill(await freeRedirectUri());
  await ui.tab('Tools');
  await ui.run('read');
  await expectSoon(ui.result).toContainText('wants credentials');
  await expectSoon(ui.result).not.toContainText('--oauth');
  world.settings.metadata = { issuer: `${world.issuer}/{tenantid}` };
  await ui.press('Sign in with OAuth');
  await ui.tab('Authorization');
  await ui.press('Steps');
  await expectSoon(ui.step).toContainText('names another issuer');
  world.settings.answer = { iss: world.settings.metadata.issuer };
  await ui.step
    .getByRole('button', { name: 'Accept this issuer' })
    .evaluate((button) => [button.click(), button.click()]);
  await ui.agree();
  await ui.signedIn(/Signed in/);

  let entered = false;
  deviceRoutes(world, () => entered);
  await ui.press('Settings');
  await ui.field('Grant').selectOption('device_code');
  await ui.signedIn('Not signed in');
  await ui.press('Sign in');
  await expectSoon(ui.page.getByRole('status').filter({ hasText: 'on any device.' })).toContainText('WXYZ-1234');
  entered = true;
  await ui.signedIn(/Signed in/);
});
