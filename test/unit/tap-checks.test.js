import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Masker } from '../../electron/secrets/masker.ts';
import { Checker } from '../../electron/checks/checker.ts';
import { TapCapture } from '../../electron/tap/tap-capture.ts';
import { HttpRecord } from '../../electron/tap/tap-http-record.ts';
import { scratchFolder } from '../support/scratch.js';

const ORIGIN = 'http://127.0.0.1:1';
const REVISION = '2025-11-25';
const STREAM = ['content-type', 'text/event-stream'];
const json = (message) => JSON.stringify({ jsonrpc: '2.0', ...message });
const progress = (step) => ({ method: 'notifications/progress', params: { progressToken: 1, progress: step } });
const askRoots = { id: 0, method: 'roots/list' };
const done = { id: 1, result: { content: [] } };

/** A client's `post` gives the function by which the server writes to it. */
function clientOf(record, kind, name) {
  const open = (method, path, headers, message, replied = []) => {
    const body = Buffer.from(message ? json(message) : '');
    const { bytes } = record.request(method, ORIGIN + path, headers, body).response(200, [STREAM, ...replied]);
    return (data, event = 'message') =>
      bytes(Buffer.from(`event: ${event}\ndata: ${event === 'message' ? json(data) : data}\n\n`));
  };
  if (kind === 'SSE') {
    const stream = open('GET', '/sse', []);
    stream(`/message?of=${name}`, 'endpoint');
    return (message) => (open('POST', `/message?of=${name}`, [], message), stream);
  }
  const session = kind === 'sessions' ? [['mcp-session-id', name]] : [];
  const headers = [...session, ['mcp-protocol-version', REVISION]];
  return (message) => open('POST', '/mcp', message.method === 'initialize' ? [] : headers, message, session);
}

/** Ann, who has roots, and Bob, who has `declared`, open at once and make one call each. */
async function foundIn(kind, declared, serve) {
  const [folder, masker] = [scratchFolder(), new Masker()];
  const file = join(folder, 'capture.jsonl');
  const capture = await TapCapture.open({ name: 'tap', dataFolder: folder, file }, masker);
  const record = new HttpRecord(capture, masker, 1e6);
  const posts = ['ann', 'bob'].map((name) => clientOf(record, kind, name));
  const result = { protocolVersion: REVISION, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } };
  const openings = [{ roots: {} }, declared].map((capabilities, at) =>
    posts[at]({ id: 0, method: 'initialize', params: { capabilities } }),
  );
  for (const write of openings) write({ id: 0, result });
  const call = { id: 1, method: 'tools/call', params: { name: 'a', _meta: { progressToken: 1 } } };
  serve(...posts.map((post) => post(call)));
  capture.finish('Stopped.');
  const checker = new Checker(file, { everyConnection: true });
  checker.finish();
  return checker.report.findings.map(({ message }) => message);
}

describe.each(['sessions', 'SSE', 'no session'])('two clients of a tap, with %s', (kind) => {
  test('may be sent the same ids and progress', async () => {
    const found = await foundIn(kind, { roots: {} }, (ann, bob) => {
      for (const message of [progress(1), askRoots, progress(2), done]) for (const to of [ann, bob]) to(message);
    });
    expect(found).toEqual([]);
  });

  test("are not held to each other's capabilities", async () => {
    expect(await foundIn(kind, {}, (ann) => ann(askRoots))).toEqual([]);
  });

  test("still show a fault within the earlier one's traffic", async () => {
    const found = await foundIn(kind, { roots: {} }, (ann, bob) => {
      for (const message of [progress(1), progress(1), askRoots, askRoots, done]) ann(message);
      bob(done);
      ann(done);
    });
    expect(found.toSorted()).toEqual([
      'Progress did not increase.',
      'The request was answered more than once.',
      'The server used the id 0 before.',
    ]);
  });
});
