// Counts what masking changes in text that holds no secret: the installed servers' traffic, prose and source code.
// Usage: unshare -rn node test/bench/false-hits.js
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { runnerImport } from 'vite';
import { root } from '../support/paths.js';

const { Masker } = (await runnerImport(join(root, 'electron/secrets/masker.ts'), { configFile: false })).module;
const packages = join(root, 'node_modules', '@modelcontextprotocol');
const random = (seed, length, encoding = 'base64url') =>
  createHash('sha512').update(String(seed)).digest(encoding).slice(0, length);
const WORDS = 'development production server secret default example resource message client weather'.split(' ');
const word = (index) => WORDS[Math.floor(index) % WORDS.length];
const SHAPES = [
  (n) => `ghp_${random(n, 36)}`,
  (n) => `sk-ant-api03-${random(n, 80)}`,
  (n) => random(n, 32, 'hex'),
  (n) => String(BigInt(`0x${random(n, 14, 'hex')}`)),
  (n) => random(n, 12).replace(/.../g, `$&${'!$&#'[n % 4]}`),
  (n) => `postgresql://app:${random(n, 16)}@localhost:5432/${word(n / 10)}`,
  (n) => `https://github.com/modelcontextprotocol/servers?token=${random(n, 24)}`,
  (n) => `eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.${btoa(`{"sub":"${random(n, 9)}"}`)}.${random(-n, 43)}`,
  (n) => `${word(n / 10)}-${word(n / 30)}-key-${n}`,
  (n) => `${word(n / 10)} ${word(n / 100)} horse staple`,
];
const secrets = Array.from({ length: 400 }, (_, n) => ({ name: `SECRET_${n}`, value: SHAPES[n % SHAPES.length](n) }));
const masker = new Masker(secrets);

const SERVERS = {
  everything: ['stdio'],
  filesystem: [join(packages, 'sdk')],
  memory: [],
  'sequential-thinking': [],
  'basic-vanillajs': ['--stdio'],
  'budget-allocator': ['--stdio'],
};
const SAMPLES = { string: 'example', number: 1, integer: 1, boolean: false, array: [], object: {} };

/** Lists everything, calls each tool that changes nothing, and reads each resource. */
async function trafficOf(name, args, home) {
  const script = join(packages, `server-${name}`, 'dist', 'index.js');
  const server = spawn(process.execPath, [script, ...args], { env: { MEMORY_FILE_PATH: join(home, 'memory') } });
  const lines = [];
  const waiting = new Map();
  createInterface(server.stderr).on('line', (line) => lines.push(line));
  createInterface(server.stdout).on('line', (line) => {
    lines.push(line);
    const { id, result } = line.startsWith('{') ? JSON.parse(line) : {};
    waiting.get(id)?.(result ?? {});
  });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const ask = (method, params) =>
    new Promise((resolve) => {
      send({ id: waiting.set(waiting.size + 1, resolve).size, method, params });
      setTimeout(resolve, method === 'initialize' ? 20_000 : 2000, {}).unref();
    });
  await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } });
  send({ method: 'notifications/initialized' });
  await ask('prompts/list');
  for (const { uri } of (await ask('resources/list')).resources ?? []) await ask('resources/read', { uri });
  for (const { name: tool, inputSchema, annotations } of (await ask('tools/list')).tools ?? []) {
    if (annotations?.readOnlyHint === false || annotations?.openWorldHint || tool.includes('gzip')) continue;
    const sample = (key) => (key === 'path' ? args[0] : SAMPLES[inputSchema.properties[key]?.type]);
    const input = Object.fromEntries((inputSchema.required ?? []).map((key) => [key, sample(key)]));
    await ask('tools/call', { name: tool, arguments: input });
  }
  server.kill();
  return lines;
}

function report(label, texts) {
  const hits = texts.flatMap((text) => masker.sightingsIn(text));
  const megabytes = texts.reduce((sum, text) => sum + text.length, 0) / 1e6;
  const values = new Set(hits.map(({ variable }) => masker.reveal(variable)));
  console.log(`${label}: ${hits.length} false hits in ${texts.length} texts, ${megabytes.toFixed(1)} MB`, ...values);
}

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => pattern.test(path) && statSync(path).isFile())
    .map((path) => readFileSync(path, 'utf8'));

const home = mkdtempSync(join(tmpdir(), 'porthole-bench-'));
const traffic = await Promise.all(Object.entries(SERVERS).map(([name, args]) => trafficOf(name, args, home)));
rmSync(home, { recursive: true });
report(`traffic (${traffic.map(({ length }) => length).join(' + ')} lines)`, traffic.flat());
report('prose', filesIn(`${join(root, 'node_modules')}/`, /\.md$/));
report('source code', filesIn(packages, /\.[cm]?[jt]s$/));
