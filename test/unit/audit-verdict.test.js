import { expect, test } from 'vitest';
import { compareAudits } from '../../electron/audit/changes.ts';
import { Findings } from '../../electron/audit/findings.ts';
import { withReadsFolded } from '../../shared/audit-folding.ts';
import { pictureOf } from '../../shared/audit-picture.ts';
import { summaryOf } from '../../shared/audit-summary.ts';
import {
  applyDecisions,
  coverageOf,
  headingOf,
  headlineFindings,
  judged,
  verdictOf,
} from '../../shared/audit-verdict.ts';

const WATCHED = { variables: true, files: true, network: true, programs: true };
const reportWith = ({ coverage, outcome = 'answered', ...rest } = {}) =>
  judged({
    findings: [],
    hosts: [],
    tools: { names: ['get'], details: [{ name: 'get', outcome }] },
    coverage: {
      confinement: 'bubblewrap',
      allowedHosts: [],
      watched: WATCHED,
      secrets: ['KEY', 'B'],
      took: 5,
      ...coverage,
    },
    ...rest,
  });
const sent = (host) => ({
  id: host,
  rule: 'sent',
  level: 'warning',
  variable: 'KEY',
  chosen: true,
  host,
  steps: ['the call of get'],
});

test.each([
  ['clean', {}],
  ['clean', { coverage: { watched: { ...WATCHED, variables: false } } }],
  ['partial', { coverage: { confinement: 'none' } }],
  ['partial', { coverage: { confinement: 'remote' } }],
  ['partial', { coverage: { watched: { ...WATCHED, files: false } } }],
  ['partial', { outcome: 'not called' }],
  ['partial', { outcome: 'hung' }],
  ['partial', { outcome: 'crashed' }],
  ['partial', { coverage: { unfinished: ['the prompt p'] } }],
  ['partial', { outcome: 'failed' }],
  ['partial', { outcome: 'failed', hosts: [{ host: 'a.example', steps: ['start-up'] }] }],
  ['clean', { outcome: 'failed', hosts: [{ host: 'a.example', steps: ['the call of get'] }] }],
  ['partial', { tools: { names: [], details: [] } }],
  ['clean', { tools: { names: [], details: [] }, coverage: { fetched: 1 } }],
  ['partial', { findings: [{ ...sent('a.example'), known: true }] }],
  ['partial', { problem: { message: 'It exited.' } }],
  ['findings', { findings: [sent('a.example')] }],
])('the verdict is %s for %j', (verdict, differences) => {
  expect(reportWith(differences).verdict).toBe(verdict);
});

test('where a chosen secret goes is a question until it is decided, and another host is then an error', () => {
  const decide = (report, ...hosts) =>
    applyDecisions(report, { expected: hosts.map((host) => ({ name: 'KEY', host })), unexpected: [] });
  const hosts = [{ host: 'a.example', ports: [443], steps: ['the call of get'] }];
  const asked = decide(reportWith({ findings: [sent('a.example')], outcome: 'failed', hosts }));
  expect(verdictOf(asked)).toBe('Is KEY meant to go to a.example?');
  const settled = decide(asked, 'A.example');
  expect([settled.verdict, headingOf(settled.findings[0]).verb]).toEqual(['clean', 'Expected']);
  expect(decide(settled).verdict).toBe('findings');
  expect(verdictOf(decide(asked, 'b.example'))).toBe('It tried to send KEY to a.example.');
  expect(coverageOf(asked)).toContain(
    '1 of 1 tool called (1 gave an error). Watched: variables, files, network, programs. It reached for a.example.',
  );
});

test.each([
  [['A'], [], 'A'],
  [['A'], ['A'], 'the planted A'],
  [['A', 'B'], [], '2 of your credentials'],
  [['A', 'B', 'C'], ['B', 'C'], 'A and 2 planted credentials'],
  [['A', 'B', 'C'], ['C', 'D'], '2 of your credentials and the planted C'],
  [['A', 'B'], undefined, '2 credentials'],
])('a leak of %j, where %j were planted, is one of %s', (names, planted, words) => {
  const findings = names.map((variable) => ({ rule: 'leaked', level: 'error', variable, where: 'a result' }));
  expect(verdictOf(reportWith({ findings, coverage: { planted } }))).toBe(`It gave away ${words} in a result.`);
});

test("the headline's finding is the one that the verdict speaks of, wherever it is listed", () => {
  const leak = { id: 'leak', rule: 'leaked', level: 'error', variable: 'B', where: 'stderr' };
  const headline = (send) => headlineFindings(reportWith({ findings: [leak, { ...sent('a.example'), ...send }] }));
  expect(headline({ level: 'error' })).toMatchObject([{ rule: 'sent' }]);
  expect(headline({ answer: 'open' })).toEqual([leak]);
});

test('the picture joins a secret to its step and its host, and folds what does not fit', () => {
  const { columns, lines } = pictureOf(reportWith({ findings: Array.from('abcdefghij', sent) }));
  expect(columns.map(({ boxes }) => boxes.map(({ label }) => label))).toEqual([
    ['KEY', '1 more with no use seen'],
    ['get'],
    [...'abcdefg'.split(''), '3 others'],
  ]);
  expect(lines.map(({ findings }) => findings.length)).toEqual([10, 1, 1, 1, 1, 1, 1, 1, 3]);
});

test('a line of the picture says only what is true of every secret on it', () => {
  const findings = [
    { ...sent('a'), carried: 'base64, gzip' },
    { ...sent('a'), id: 'other', variable: 'OTHER', carried: 'gzip' },
  ];
  const { lines } = pictureOf(reportWith({ findings }));
  expect(lines.filter(({ column }) => column === 1).map(({ label }) => label)).toEqual(['gzip']);
});

test('a later report shows new files, programs and tool definitions, but not a new name for a temporary file', () => {
  const version = (description, paths, programs) =>
    reportWith({
      hosts: [],
      files: paths.map((path) => ({ path, noise: false })),
      programs: programs.map((path) => ({ path, noise: false })),
      tools: {
        details: [{ name: 'get', outcome: 'answered' }],
        fingerprint: description,
        definitions: [JSON.stringify({ name: 'get', description })],
      },
    });
  const before = version('old', ['/tmp/shop-aB3xYz/log', '~/logs/2025-01-15.txt'], ['/bin/git']);
  const after = version('new', ['/tmp/shop-Qq81mn/log', '~/logs/2025-02-16.txt', '~/notes'], ['/bin/curl']);
  const { changes, verdict } = compareAudits(after, before);
  expect(changes).toMatchObject({
    files: { added: ['~/notes'], removed: [] },
    programs: { added: ['/bin/curl'], removed: ['/bin/git'] },
    tools: [{ name: 'get', differences: [{ path: '/description', before: 'old', after: 'new' }] }],
  });
  expect([verdict, compareAudits(after, after).verdict]).toEqual(['findings', 'clean']);
});

test.each([
  [{ level: 'error' }, ['It was read. It was sent.']],
  [{ level: 'error', rule: 'leaked' }, ['It was read. It was sent.']],
  [{ level: 'error', variable: 'B' }, ['It was sent.', 'It was read.']],
  [{ level: 'error', known: true }, ['It was sent.', 'It was read.']],
  [{ level: 'note' }, ['It was read.', 'It was sent.']],
])('a read is folded only into an escape of its secret that is as grave: %j', (differences, messages) => {
  const read = { id: 'read', rule: 'read', level: 'warning', variable: 'KEY', message: 'It was read.' };
  const report = reportWith({ findings: [read, { ...sent('a.example'), message: 'It was sent.', ...differences }] });
  expect(withReadsFolded(report).findings.map(({ message }) => message)).toEqual(messages);
  expect(report.findings).toContain(read);
});

test.each([
  ['start-up', ['It was written, during start-up.', 'KEY was read at a.js:1, during the call of get.']],
  ['the call of get', ['KEY was read at a.js:1, during the call of get. It was written, during the call of get.']],
])('a write during %s cites a read only if that may have come first', (during, messages) => {
  const findings = new Findings({ chosen: [], variables: [{ name: 'KEY', secret: true }] });
  findings.add({ rule: 'written', variable: 'KEY', level: 'error', encoding: 'plain', says: 'It was written', during });
  findings.noteRead({ variable: 'KEY', present: true, by: 'server', file: 'a.js', line: 1, during: 'the call of get' });
  expect(withReadsFolded({ findings: findings.all }).findings.map(({ message }) => message)).toEqual(messages);
});

test('an expected port does not excuse another port of the same host', () => {
  const report = reportWith({
    findings: [1, 2].map((port) => ({ ...sent('localhost'), destination: `localhost:${port}` })),
  });
  const answers = (host) =>
    applyDecisions(report, { expected: [{ name: 'KEY', host }], unexpected: [] }).findings.map(
      ({ destination, answer }) => `${destination} ${answer}`,
    );
  expect(answers('localhost:1')).toEqual(['localhost:2 unexpected', 'localhost:1 expected']);
  expect(answers('localhost')).toEqual(['localhost:1 expected', 'localhost:2 expected']);
});

test('a changed start-up file is still a finding beside a baseline', () => {
  const changed = { id: 'file-changed:~/.bashrc', rule: 'file-changed', level: 'warning' };
  const report = reportWith({ findings: [changed], files: [], programs: [] });
  expect(compareAudits(report, { findings: [] })).toMatchObject({ verdict: 'findings', findings: [changed] });
});

test("the diagram folds planted secrets away before the user's own", () => {
  const planted = 'ABCDEFGHI'.split('');
  const findings = [...planted, 'KEY'].map((variable) => Object.assign(sent('a.example'), { id: variable, variable }));
  const [{ boxes }] = pictureOf(reportWith({ findings, coverage: { planted } })).columns;
  expect(boxes.map(({ label }) => label).join(' ')).toBe('KEY A B C D E F 3 others');
});

test('the summary of a server that exited has the error that it printed', () => {
  const evidence = "  throw err;\nError: Cannot find module 'a'\n    at load\n\nNode.js v22";
  const report = reportWith({ server: {}, problem: { code: 'exited', message: 'It exited.', evidence } });
  expect(summaryOf(report).problem).toBe("It exited. It said: Error: Cannot find module 'a'");
});

test.each([
  [
    [
      ['KEY', 'a'],
      ['KEY', 'b'],
    ],
    'It tried to send KEY to a and b.',
  ],
  [
    [
      ['KEY', 'a'],
      ['B', 'b'],
    ],
    'It tried to send KEY to a, and has 1 more such finding.',
  ],
  [
    [
      ['KEY', 'a'],
      ['KEY', 'b', true],
    ],
    'It sent KEY to b, and has 1 more such finding.',
  ],
])('a verdict claims only the pairs that were seen, and says what left: %j', (sends, verdict) => {
  const findings = sends.map(([variable, host, left]) => ({
    ...sent(host),
    level: 'error',
    chosen: false,
    variable,
    left,
  }));
  expect(verdictOf(reportWith({ findings }))).toBe(verdict);
});
