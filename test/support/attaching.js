// An app that Playwright did not launch, and whose page it can join and leave.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium } from 'playwright';
import { expect, onTestFinished } from 'vitest';

export async function startAttachable(binary, args, options) {
  const child = spawn(binary, ['--no-sandbox', '--remote-debugging-port=0', ...args], options);
  onTestFinished(async () => void (child.kill() && (await once(child, 'exit'))));
  let said = '';
  child.stderr.on('data', (text) => (said += text));
  await expect.poll(() => said).toMatch(/ws:\S+\s/);
  const [address] = /ws:\S+/.exec(said);
  async function attach() {
    const browser = await chromium.connectOverCDP(address);
    const [context] = browser.contexts();
    async function rendererPid() {
      const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
      return processInfo.find(({ type }) => type === 'renderer').id;
    }
    return {
      page: context.pages()[0] ?? (await context.waitForEvent('page')),
      rendererPid,
      leave: () => browser.close(),
    };
  }
  return { child, attach, port: Number(new URL(address).port) };
}
