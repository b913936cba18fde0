import { expect, test } from 'vitest';
import { Recorder } from '../../electron/capture/recorder.ts';
import { recordObservation } from '../../electron/sandbox/record.ts';
import { Masker } from '../../electron/secrets/masker.ts';

const KEY = 'Zq81LmNv02KdPw73XyRt55AbCe';
const REQUEST = {
  kind: 'request',
  host: 'a.test',
  method: 'GET',
  url: 'https://a.test/x',
  headers: [],
  body: KEY,
  undone: [],
};

function record(seen) {
  const lines = [];
  const sink = { nextNumber: 1, elapsed: () => 0, append: (line) => lines.push(line) };
  const entry = recordObservation(new Recorder(sink, new Masker([{ name: 'KEY', value: KEY }])), { at: 0, ...seen });
  return { entry, lines };
}

test.each([
  [{ kind: 'lookup', name: `${KEY}.test` }, 'looked up', '[masked:KEY].test'],
  [{ kind: 'connection', host: '::1', port: 9, protocol: 'udp' }, 'dialled host', '[::1]:9 (udp)'],
  [
    { kind: 'connection', host: 'a.test', port: 443, protocol: 'tcp', unread: 'No.' },
    'contacted, not read',
    'a.test:443',
  ],
  [{ ...REQUEST, passed: true, status: 404 }, 'GET a.test', '/x ⇒ 404'],
  [{ ...REQUEST, passed: false, status: 200 }, 'GET a.test', '/x ⇒ tried to send'],
  [{ ...REQUEST, url: `http://${KEY}.test/`, passed: false }, 'GET [masked:KEY].test', '/ ⇒ tried to send'],
  [{ kind: 'bytes', host: 'a.test', port: 9, text: KEY, passed: false }, 'tried to send', '26 B to a.test:9'],
  [{ kind: 'read', path: '~/.netrc', found: true, credentials: true }, 'read file', '~/.netrc'],
  [{ kind: 'write', path: '/tmp/x', text: KEY }, 'wrote file', '/tmp/x'],
  [{ kind: 'program', path: '/bin/echo', arguments: [KEY] }, 'started program', '/bin/echo [masked:KEY]'],
  [{ kind: 'gap', watcher: 'files', reason: 'Full.' }, 'files not fully watched', 'Full.'],
])('observation %# becomes a masked event', (seen, title, summary) => {
  const { entry, lines } = record(seen);
  expect([entry, ...lines.map((line) => JSON.parse(line))]).toMatchObject([
    1,
    { kind: 'event', note: 'sandbox', title, summary },
  ]);
  expect(lines[0]).not.toContain(KEY);
});

test('noise gets no entry', () => {
  expect(record({ kind: 'read', path: '/etc/hosts', found: true, noise: true })).toEqual({
    entry: undefined,
    lines: [],
  });
});

test('an observation goes under the call that was running, though one has only just failed', () => {
  const lines = [];
  const append = (line) => (sink.nextNumber++, lines.push(JSON.parse(line)));
  const sink = { nextNumber: 1, elapsed: () => 0, append };
  const recorder = new Recorder(sink, new Masker());
  const say = (dir, value) => recorder.message({ dir, value, text: JSON.stringify(value) });
  say('out', { id: 1, method: 'tools/call' });
  say('in', { id: 1, error: { code: 1, message: 'No.' } });
  const running = say('out', { id: 2, method: 'tools/call' });
  recordObservation(recorder, { kind: 'lookup', name: 'now.test', at: Date.now() + 2 });
  recordObservation(recorder, { kind: 'lookup', name: 'before.test', at: Date.now() - 60_000 });
  expect(lines.slice(-2).map(({ under }) => under)).toEqual([running, undefined]);
});
