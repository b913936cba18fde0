// Drives the official MCP Inspector 2.19.0 through its web UI, with an empty home folder.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright';
import { serverScript } from '../../support/paths.js';
import { installProbe } from './probe.js';
import { alive, end, family, megabytes, printedUrl, processTable, within } from './processes.js';

const LOAD_SERVER = serverScript('load-server.mjs');
const BROWSER = process.env.PATH.split(delimiter)
  .map((dir) => join(dir, 'chromium'))
  .find(existsSync);
const BROWSER_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];
const LIMIT_MS = 40_000;
const BUILT_IN_TOOLS = 4;

export const UI = {
  connect: 'input[aria-label^="Connect or disconnect"] + span',
  toolsTab: 'header label[for$="-Tools"]',
  tool: 'button[data-variant=listItem]',
  execute: 'button:has-text("Execute Tool")',
  result: '[data-variant=gridSide]',
  failed: '[data-call-status=error]',
  toast: '.mantine-Notification-root',
  tab: (name) => `label[for$="-${name}"]`,
  rows: { Logs: 'p[data-variant=consoleLine][data-size=sm]' },
};

export class Inspector {
  home = mkdtempSync(join(tmpdir(), 'inspector-bench-'));
  config = join(this.home, 'servers.json');
  env = {
    PATH: process.env.PATH,
    HOME: this.home,
    MCP_AUTO_OPEN_ENABLED: 'false',
    MCP_INSPECTOR_SECRET_STORE: 'memory',
  };
  roots = [];

  /** `folder` is where the Inspector is installed. */
  constructor(folder) {
    this.launcher = resolve(folder, 'node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js');
  }

  useStdio(...args) {
    writeFileSync(this.config, JSON.stringify({ mcpServers: { bench: { command: process.execPath, args } } }));
  }

  async useLoadServer({ tools = 10, transport = 'stdio' } = {}) {
    const args = [LOAD_SERVER, '--tools', String(tools - BUILT_IN_TOOLS)];
    if (transport === 'stdio') return this.useStdio(...args);
    const server = spawn(process.execPath, [...args, '--http', '0'], { stdio: ['ignore', 'ignore', 'pipe'] });
    this.roots.push(server.pid);
    const url = await printedUrl(server, server.stderr);
    writeFileSync(this.config, JSON.stringify({ mcpServers: { bench: { type: 'streamable-http', url } } }));
  }

  async startBackend() {
    this.backend = spawn(process.execPath, [this.launcher, '--web', '--config', this.config], {
      env: this.env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    this.roots.push(this.backend.pid);
    this.url = await printedUrl(this.backend, this.backend.stdout);
  }

  async startBrowser() {
    const before = family(process.pid);
    const { DISPLAY, XAUTHORITY } = process.env;
    this.browser = await chromium.launch({
      executablePath: BROWSER,
      args: BROWSER_FLAGS,
      headless: !DISPLAY,
      env: { ...this.env, DISPLAY, XAUTHORITY },
    });
    this.browserPid = processTable().find((p) => p.parent === process.pid && !before.includes(p.pid)).pid;
    this.roots.push(this.browserPid);
    this.page = await this.browser.newPage({ viewport: { width: 1600, height: 1000 } });
    this.page.setDefaultTimeout(LIMIT_MS);
    await this.page.addInitScript(installProbe);
  }

  /** Connects and opens the tool list, pressing each control in the first frame in which it exists. */
  connect(tools) {
    return this.page.evaluate(
      async ({ connect, toolsTab, tool, tools }) => {
        const until = async (test) => {
          while (!test()) await new Promise(requestAnimationFrame);
        };
        await until(() => document.querySelector(connect));
        const start = performance.now();
        document.querySelector(connect).click();
        await until(() => document.querySelector(toolsTab));
        document.querySelector(toolsTab).click();
        await until(() => document.querySelectorAll(tool).length >= tools);
        await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
        return performance.now() - start;
      },
      { connect: UI.connect, toolsTab: UI.toolsTab, tool: UI.tool, tools },
    );
  }

  async load() {
    await Promise.all([this.startBackend(), this.startBrowser()]);
    await this.page.goto(this.url);
  }

  async open({ tab = 'Logs', tools = 10, transport } = {}) {
    if (!existsSync(this.config)) await this.useLoadServer({ tools, transport });
    await this.load();
    await this.connect(tools);
    await this.page.click(UI.tab(tab));
    await sleep(500);
  }

  async select(name, fields = {}) {
    await this.page.locator(UI.tool, { hasText: new RegExp(`^${name}$`) }).click();
    for (const [label, value] of Object.entries(fields))
      await this.page.getByLabel(new RegExp(`^${label}`)).fill(String(value));
  }

  pids() {
    return [this.backend.pid, ...family(this.browserPid)];
  }

  memory() {
    const pids = this.pids();
    return {
      pssMB: megabytes(pids, 'Pss'),
      rssMB: megabytes(pids, 'Rss'),
      backendPssMB: megabytes([this.backend.pid], 'Pss'),
    };
  }

  /** Times `act` until one of `goals` is painted. The longest block is the longest wait for a frame. */
  async measure(act, goals) {
    const cpuMs = () => alive(this.pids()).reduce((sum, p) => sum + p.cpuMs, 0);
    const seen = { longestBlockMs: 0 };
    let lastBeat = performance.now();
    let listener;
    const finished = new Promise((done) => {
      listener = (message) => {
        if (!message.text().startsWith('probe ')) return;
        const data = JSON.parse(message.text().slice('probe '.length));
        Object.assign(seen, data);
        if ('longestBlockMs' in data) lastBeat = performance.now();
        if ('goal' in data) done();
      };
      this.page.on('console', listener).once('crash', () => done((seen.crashed = true)));
    });
    const cpuBefore = cpuMs();
    await this.page.evaluate((args) => window.watch(...args), [goals]);
    act().catch(() => {});
    await within(LIMIT_MS, finished);
    this.page.off('console', listener).removeAllListeners('crash');
    const { goal, ...result } = { ...seen, cpuMs: cpuMs() - cpuBefore };
    if (goal === undefined)
      return { ...result, gaveUp: true, longestBlockMs: Math.max(seen.longestBlockMs, performance.now() - lastBeat) };
    return goal === 0 ? result : { ...result, error: (await this.text(UI.toast)) ?? (await this.text(UI.result)) };
  }

  async click(selector, goals) {
    const target = this.page.locator(selector).first();
    await target.hover();
    const { x, y, width, height } = await target.boundingBox();
    return this.measure(() => this.page.mouse.click(x + width / 2, y + height / 2), goals);
  }

  execute(text) {
    const failures = [
      { selector: UI.failed },
      { selector: UI.result, text: 'Tool Error' },
      { selector: UI.toast, text: 'lost' },
    ];
    return this.click(UI.execute, [{ selector: UI.result, text }, ...failures]);
  }

  text(selector) {
    return this.page.evaluate((s) => document.querySelector(s)?.innerText.replace(/\s+/g, ' ').slice(0, 400), selector);
  }

  /** Counts the entries of the open log by exporting it, since the Protocol list draws only the rows in view. */
  async retained() {
    await this.page.getByLabel('More actions').click();
    const [download] = await Promise.all([
      this.page.waitForEvent('download'),
      this.page
        .getByRole('menuitem', { name: /export/i })
        .first()
        .click(),
    ]);
    return JSON.parse(readFileSync(await download.path(), 'utf8')).length;
  }

  async close() {
    end(this.roots.flatMap((pid) => family(pid)));
    await within(3000, this.browser?.close());
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
