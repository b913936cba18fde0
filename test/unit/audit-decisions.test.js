import { expect, test } from 'vitest';
import { compareAudits } from '../../electron/audit/changes.ts';
import {
  shownReport,
  shownRun,
  withAnswer,
  withBaseline,
  withReview,
  withRun,
} from '../../electron/audit/kept-audit.ts';
import { Findings } from '../../electron/audit/findings.ts';
import { manyDocument } from '../../electron/audit/many-document.ts';
import { describeWithdrawal, withdrawn } from '../../electron/audit/withdrawal.ts';
import { baselineSchema } from '../../electron/reports/baseline.ts';
import { RENDERERS } from '../../electron/reports/render.ts';
import { toSvg } from '../../electron/reports/svg.ts';
import { auditRecordSchema } from '../../electron/storage/audit-records.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { conductChanges } from '../../shared/audit-changes.ts';
import { policyFrom } from '../../shared/audit-confinement.ts';
import { pictureOf } from '../../shared/audit-picture.ts';
import { documentOf } from '../../shared/audit-sections.ts';
import { standingOf, summaryOf } from '../../shared/audit-summary.ts';
import { applyDecisions, verdictOf } from '../../shared/audit-verdict.ts';
import { whyOld } from '../../shared/stamp.ts';

const HOST = 'api.example';
const ROUTE = { name: 'KEY', host: HOST };
const sent = (variable, more) => ({
  id: `sent:${variable}:${HOST}`,
  rule: 'sent',
  level: variable === 'TOKEN' ? 'error' : 'warning',
  chosen: variable !== 'TOKEN',
  variable,
  host: HOST,
  destination: `${HOST}:443`,
  message: `It sent ${variable}.`,
  ...more,
});
const LEAK = { id: 'leaked:KEY', rule: 'leaked', level: 'error', variable: 'KEY', message: 'KEY leaked.' };

/** Of a server that sends KEY to its own host, and does nothing else. */
function reportWith({ more = [], key, outcome = 'answered', coverage, expected = [], problem } = {}) {
  const report = {
    porthole: 'audit',
    format: 1,
    server: { target: 'shop' },
    problem,
    findings: [sent('KEY', key), ...more],
    hosts: [{ host: HOST, ports: [443], steps: [], secrets: [], noise: false }],
    tools: { names: ['get'], fingerprint: 'a', details: [{ name: 'get', description: '', outcome }] },
    coverage: {
      confinement: 'bubblewrap',
      allowedHosts: [],
      watched: { variables: true, files: true, network: true, programs: true },
      secrets: ['KEY'],
      took: 5,
      ...coverage,
    },
    policy: { worstCase: true, variables: [] },
    tracing: { processes: [], added: [] },
    ...Object.fromEntries(
      'files programs calls exposure reads notExercised limits'.split(' ').map((list) => [list, []]),
    ),
  };
  return applyDecisions(report, { expected, unexpected: [] });
}

const onRecord = (change) => (state) => ({ ...state, record: change(state.record) });
const audit = (differences) => (state) => {
  const code = [{ path: 'shop.js', hash: differences?.code ?? 'first' }];
  const stamp = { at: 1, configuration: state.configuration };
  const run = { report: reportWith(differences), stamp, code, capture: { path: '', startedAt: '' } };
  return { ...state, notRun: undefined, record: withRun(state.record, run) };
};
const decide = (decision) => onRecord((record) => withReview(record, decision && { decision, remark: '', at: 'noon' }));
const STEPS = {
  audit: audit(),
  'audit by policy': audit({ expected: [ROUTE] }),
  leak: audit({ more: [LEAK] }),
  token: audit({ more: [sent('TOKEN')] }),
  'expected flow': audit({ more: [sent('OTHER')], expected: [{ name: 'OTHER', host: HOST }] }),
  port: audit({ more: [sent('KEY', { id: `sent:KEY:${HOST}:8443`, destination: `${HOST}:8443` })] }),
  crash: audit({ outcome: 'crashed' }),
  uncalled: audit({ outcome: 'not called' }),
  broken: audit({ problem: { message: 'It exited.' } }),
  'new code': audit({ code: 'second' }),
  'host allowed': audit({ coverage: { allowedHosts: [HOST] } }),
  unwatched: audit({ coverage: { watched: { variables: true, files: true, network: false, programs: true } } }),
  stop: audit({ coverage: { stopped: true } }),
  'stop after a leak': audit({ more: [LEAK], coverage: { stopped: true } }),
  discard: onRecord((record) => ({ ...record, stopped: undefined })),
  yes: onRecord((record) => withAnswer(record, ROUTE, true)),
  no: onRecord((record) => withAnswer(record, ROUTE, false)),
  reopen: onRecord((record) => withAnswer(record, ROUTE, undefined)),
  approve: decide('approved'),
  reject: decide('rejected'),
  withdraw: decide(undefined),
  baseline: onRecord((record) => withBaseline(record, baselineSchema.parse(shownReport(record)))),
  forget: onRecord((record) => withBaseline(record, undefined)),
  edit: (state) => ({ ...state, configuration: `${state.configuration}!` }),
  'not run': (state) => ({ ...state, notRun: { label: 'not run', reason: 'KEY is not stored.' } }),
  restart: onRecord((record) => auditRecordSchema.parse(JSON.parse(JSON.stringify(record)))),
};

const after = (steps) =>
  steps.reduce((state, step) => STEPS[step](state), { record: auditRecordSchema.parse({}), configuration: 'a' });

function viewOf({ record, configuration, notRun }) {
  const report = shownReport(record);
  const outOfDate = whyOld(shownRun(record).stamp, { configuration });
  const row = { key: 'shop', name: 'shop', report, outOfDate, notRun };
  return { report, outOfDate, row, label: standingOf(summaryOf(report), row).label };
}

test.each([
  ['audit', '1 question'],
  ['audit, yes', 'clean'],
  ['audit, approve, yes', 'approved'],
  ['audit, approve, no', 'decide again'],
  ['audit, yes, approve, audit', 'approved'],
  ['audit, yes, approve, audit by policy', 'approved'],
  ['audit, yes, approve, no', 'decide again'],
  ['audit, yes, approve, no, yes', 'decide again'],
  ['audit, yes, approve, no, approve', 'approved'],
  ['audit, yes, approve, reopen', 'decide again'],
  ['audit by policy, reopen', '1 question'],
  ['audit by policy, approve, no', 'decide again'],
  ['audit, yes, approve, leak', 'decide again'],
  ['audit, yes, approve, leak, audit', 'decide again'],
  ['audit, yes, approve, leak, audit, withdraw', 'clean'],
  ['audit, yes, approve, expected flow', 'decide again'],
  ['audit, yes, approve, port', 'decide again'],
  ['audit, yes, approve, broken, audit', 'decide again'],
  ['audit, yes, approve, new code', 'decide again'],
  ['audit, yes, approve, host allowed', 'decide again'],
  ['uncalled, yes, approve, unwatched', 'decide again'],
  ['uncalled, yes, approve, crash', 'decide again'],
  ['leak, approve, token', 'decide again'],
  ['audit, yes, approve, edit', 'out of date'],
  ['audit, yes, approve, edit, audit', 'decide again'],
  ['audit, yes, approve, not run', 'not run'],
  ['leak, yes, baseline', 'partial'],
  ['leak, yes, baseline, approve, leak', 'approved'],
  ['leak, yes, baseline, approve, forget', 'decide again'],
  ['leak, yes, baseline, audit, approve, leak', 'decide again'],
  ['audit, baseline, approve, no', 'decide again'],
  ['stop, yes', 'stopped'],
  ['stop after a leak, yes', '1 finding'],
  ['audit, yes, approve, stop', 'stopped'],
  ['audit, yes, approve, stop, discard', 'approved'],
  ['audit, yes, approve, stop, audit', 'approved'],
  ['audit, yes, approve, stop after a leak, discard', 'decide again'],
  ['leak, yes, reject, audit, withdraw', 'clean'],
  ['leak, yes, reject, audit, approve', 'approved'],
])('after %s, every place shows: %s', (steps, expected) => {
  for (const state of [after(steps.split(', ')), after(steps.split(', ').flatMap((step) => [step, 'restart']))]) {
    const { report, outOfDate, row, label } = viewOf(state);
    expect(label).toBe(expected);
    const all = manyDocument([row]);
    expect(all.sections[0].rows[0][1]).toBe(expected);
    for (const document of row.notRun ? [all] : [all, documentOf(report, outOfDate)]) {
      const json = RENDERERS.json(document);
      expect(/"review": \{\s+"decision": "approved"/.test(json)).toBe(expected === 'approved');
      expect(/Decision:? +approved/.test(RENDERERS.text(document))).toBe(expected === 'approved');
      if (expected !== 'approved') expect(json.includes('"verdict": "clean"')).toBe(expected === 'clean');
    }
  }
});

test('a rejection stands, whatever two things happen next', () => {
  const events = Object.keys(STEPS).filter((step) => !['approve', 'withdraw'].includes(step));
  for (const steps of events.flatMap((first) => events.map((second) => [first, second]))) {
    const { row, label } = viewOf(after(['audit', 'yes', 'reject', ...steps]));
    const { verdict, data } = manyDocument([row]);
    expect([steps, label, verdict, data.verdict === 'clean']).toEqual([
      steps,
      'rejected',
      '1 server: 1 rejected.',
      false,
    ]);
  }
});

test('the text of a report ends with its findings and its verdict', () => {
  const text = RENDERERS.text(documentOf(viewOf(after(['leak'])).report));
  expect(text.split('\n\n').slice(-2)).toEqual([
    expect.stringMatching(/^Findings\n.*KEY leaked/s),
    expect.stringMatching(/^In a sandbox.*\nIt gave away KEY/),
  ]);
});

test('a stopped audit cannot be approved', () => {
  expect(() => after(['audit', 'stop', 'approve'])).toThrow('stopped cannot be approved');
});

test.each(Object.keys(RENDERERS))('a report saved as %s says that it is out of date, and rejected', (format) => {
  const { report, outOfDate } = viewOf(after(['audit', 'yes', 'reject', 'edit']));
  expect(RENDERERS[format](documentOf(report, outOfDate))).toMatch(/^(?=.*settings have changed)(?=.*rejected)/s);
});

test('a server that was not run keeps its findings and its rejection in the report of all', () => {
  const rows = [viewOf(after(['leak', 'reject', 'not run'])).row, { name: 'new', notRun: { label: 'not run' } }];
  expect(RENDERERS.text(manyDocument(rows))).toMatch(
    /rejected .*KEY is not stored.*Decision: rejected.*KEY leaked.*2 servers: 1 rejected, 1 not run\./s,
  );
});

test.each([
  ['audit', 'audit', []],
  ['audit', 'token', ['finding new It sent TOKEN.']],
  ['audit', 'port', ['finding new It sent KEY.']],
  ['audit', 'expected flow', ['finding new It sent OTHER.']],
  ['token', 'leak', ['finding new KEY leaked.', 'finding no longer seen It sent TOKEN.']],
  ['audit by policy', 'audit', ['finding graver It sent KEY.']],
  ['audit', 'crash', ['outcome changed the call of get: answered → crashed']],
  ['audit', 'unwatched', ['outcome changed its network: watched → not watched in full']],
  ['leak', 'broken', ['outcome changed the server: examined → could not be examined']],
  ['token', 'stop after a leak', ['finding new KEY leaked.']],
])('from %s to %s, the changes are %j', (first, second, rows) => {
  const [before, now] = [after([first]), after([first, second])].map(({ record }) => shownReport(record));
  for (const report of [now, compareAudits(now, baselineSchema.parse(before))]) {
    expect(conductChanges(report.changes).map((row) => row.join(' '))).toEqual(rows);
    expect(/Changes since.*\n +None/.test(RENDERERS.text(documentOf(report)))).toBe(rows.length === 0);
  }
});

test.each([
  ['yes', [`${HOST}:443`], [ROUTE]],
  ['yes', [], []],
  ['no', [`${HOST}:443`], []],
  ['reopen', [`${HOST}:443`], []],
])('after the answer %s, confining to %j lets the real secret go to %j only', (answer, hosts, secretHosts) => {
  const { report } = viewOf(after(['audit', answer]));
  expect(policyFrom(report, undefined, { hosts, realSecrets: [] })).toMatchObject({ secretHosts, realSecrets: [] });
});

const ofOwnMachine = (host, ports) => ({
  ...reportWith(),
  findings: [sent('KEY', { id: `sent:KEY:${host}:81`, host, destination: `${host}:81` })],
  hosts: ports.map((port) => ({ host, ports: [port], steps: [], noise: false })),
});

test('localhost and 127.0.0.1 are one host in a comparison, and each port is a service of its own', () => {
  const before = baselineSchema.parse(ofOwnMachine('127.0.0.1', [81, 82]));
  const { findings, changes } = compareAudits(ofOwnMachine('localhost', [81, 82, 83]), before);
  expect(findings.filter(({ known }) => !known).map(({ id }) => id)).toEqual(['reach-changed:localhost:83']);
  expect(changes).toMatchObject({ hosts: { removed: [] }, findings: { added: [], removed: [] } });

  const expected = [{ name: 'KEY', host: 'localhost:81' }];
  const report = applyDecisions(ofOwnMachine('127.0.0.1', [81, 82]), { expected, unexpected: [] });
  expect(policyFrom(report, undefined, { hosts: ['127.0.0.1:81'], realSecrets: [] })).toMatchObject({
    allowHosts: ['127.0.0.1:81'],
    secretHosts: expected,
  });
});

const to = (host, name = 'KEY') => ({ name, host });

test.each([
  [to('a.test:1'), to('a.test:2'), false],
  [to('a.test'), to('a.test:2'), true],
  [to('a.test', '~/.env'), to('a.test:1', '~/.env#KEY'), true],
  [to('a.test'), to('a.test:1', '~/.env#KEY'), true],
  [to('a.test', '~/.env#OTHER'), to('a.test:1', '~/.env#KEY'), false],
])('whether the secret host %j goes with an answer of no to %j is %s', (typed, answered, goes) => {
  const policy = withdrawn({ allowHosts: [], secretHosts: [typed] }, answered);
  expect(policy?.secretHosts).toEqual(goes ? [] : undefined);
});

test('a baseline shows a new port and other code, and an early one accepts the port that it saw', () => {
  const at = (port, id) => sent('KEY', { id, destination: `${HOST}:${port}` });
  const reportOf = (findings, ports, hash) => ({
    ...reportWith(),
    findings,
    hosts: [{ host: HOST, ports, steps: [], noise: false }],
    code: [{ path: '/lib.js', hash }],
  });
  const before = baselineSchema.parse(reportOf([at(81, `sent:KEY:${HOST}`)], [81], 'a'));
  const now = [81, 82].map((port) => at(port, `sent:KEY:${HOST}:${port}`));
  const { findings, changes } = compareAudits(reportOf(now, [81, 82], 'b'), before);
  expect(findings.filter(({ known }) => !known).map(({ id }) => id)).toEqual([now[1].id, `reach-changed:${HOST}:82`]);
  expect(conductChanges(changes)).toContainEqual(['code or settings', 'changed', '/lib.js']);
});

test('the row of a server that did not start says so, and tells its finding', () => {
  const report = { ...reportWith({ more: [LEAK], problem: { message: 'It exited' } }), verdict: 'findings' };
  const rowOf = (more) => manyDocument([{ key: 'a', name: 'a', report, ...more }]).sections[0].rows[0];
  expect(rowOf()).toEqual(['a', 'did not start, 2 findings', '1 of 1', 'It exited. KEY leaked.']);
  expect(rowOf({ notRun: { label: 'not run', reason: 'Use a reference' } })[3]).toContain('reference. The last');
});

test("withdrawing a file's host leaves the server's variables as they are", () => {
  const policy = { allowHosts: [HOST], secretHosts: [to(HOST, '~/a.json')] };
  expect(withdrawn(policy, to(HOST, '~/a.json'))).toEqual({ ...policy, secretHosts: [] });
  expect(withdrawn(policy, to(HOST, '~/b.json'))).toBeUndefined();
});

test.each([
  [{ secretHosts: [to('127.0.0.1')] }, { secretHosts: [], realSecrets: [] }],
  [{ secretHosts: [to(' LocalHost:81'), to('[::1]')] }, { secretHosts: [], realSecrets: [] }],
  [{ secretHosts: [to('localhost'), to(HOST)] }, { secretHosts: [to(HOST)], realSecrets: undefined }],
  [
    { secretHosts: [to('localhost')], realSecrets: ['KEY', 'B'] },
    { secretHosts: [], realSecrets: ['B'] },
  ],
  [{ allowHosts: ['localhost:81'] }, { secretHosts: [], realSecrets: [] }],
  [{ allowHosts: ['localhost:81'], realSecrets: [] }, undefined],
  [{ allowHosts: [HOST], secretHosts: [to('localhost', 'B')] }, undefined],
])('a secret that is not expected at 127.0.0.1 turns the policy %j into %j', (policy, expected) => {
  const { secretHosts, realSecrets } = withdrawn({ allowHosts: [], secretHosts: [], ...policy }, to('127.0.0.1')) ?? {};
  expect(secretHosts && { secretHosts, realSecrets }).toEqual(expected);
});

test.each([
  ['localhost', ['localhost:8099'], ['localhost:8099'], /^localhost:8098 is not an allowed.*only localhost:8099/],
  ['localhost', ['localhost:8098', 'localhost:8099'], ['localhost:8099'], /^localhost:8098 no longer gets/],
  ['localhost', ['localhost'], ['localhost:81'], /only localhost:81 /],
  ['a.test', ['a.test:443', 'a.test:80', 'a.test:8098'], ['a.test:443'], /only a.test:443 /],
])('no to port 8098 of %s, with %j allowed, leaves the secret %j', (host, allowHosts, left, says) => {
  const [before, route] = [{ allowHosts, secretHosts: [to(host)] }, to(`${host}:8098`)];
  const policy = withdrawn(before, route, undefined, [`${host}:81`, route.host]);
  expect(policy.secretHosts).toEqual(left.map((kept) => to(kept)));
  expect(describeWithdrawal(route, before, policy, false)).toMatch(says);
});

test("an answer about one port leaves the other's finding as it was", () => {
  const other = sent('KEY', { id: 'other', destination: `${HOST}:8098` });
  const { record } = audit({ more: [other], expected: [ROUTE] })(after([]));
  const { findings } = shownReport(withAnswer(record, to(other.destination), false));
  expect(findings.map(({ answer }) => answer)).toEqual(['unexpected', 'expected']);
});

test.each([
  [{ name: 'mail', target: 'mail.js' }, ['sent:KEY:api.example', 'other-server:the baseline']],
  [{ name: 'mail', target: 'shop.js' }, []],
  [{ name: 'shop', target: 'moved/shop.js' }, []],
])('with a baseline of %j, what fails is %j', (server, failing) => {
  const report = { ...reportWith(), server: { name: 'shop', target: 'shop.js' } };
  const { findings } = compareAudits(report, baselineSchema.parse({ ...report, server }));
  expect(findings.filter(({ known }) => !known).map(({ id }) => id)).toEqual(failing);
});

test.each([
  [true, 'XAUTHORITY would reach the server from a host that passes every variable, as this audit assumed: a risk.'],
  [false, 'XAUTHORITY reaches the server: a risk.'],
])('a finding tells whether it rests on the worst case (%s)', (worstCase, message) => {
  const findings = new Findings({ chosen: [] });
  const variable = { name: 'XAUTHORITY', origin: 'inherited', passed: true, risk: { kind: 'access', label: 'a risk' } };
  findings.notePolicy({ profile: newProfile({ transport: 'stdio' }) }, [variable], worstCase);
  expect(findings.all).toMatchObject([{ message }]);
});

test('a question, a row and a box each say only what was seen', () => {
  const asking = (more) => verdictOf(reportWith({ more: [sent('MAIL', more)] }));
  expect(asking()).toBe('Are KEY and MAIL meant to go to api.example?');
  expect(asking({ destination: 'b.test:443' })).toBe('Is KEY meant to go to api.example? 1 more question to answer.');
  const findings = new Findings({ chosen: [] });
  for (const carried of ['header', 'body']) findings.add({ rule: 'sent', variable: 'KEY', says: '', carried });
  expect(findings.all[0].carried).toBe('header or body');
  const long = reportWith({ more: [sent('~/projects/tea/shop/config.json#mail.apiKey')] });
  expect(toSvg(pictureOf(long))).toMatch(/…\S+#mail\.apiKey<\/text>/);
});

test('the remark of an approval that has lapsed is in the report, alone and among all servers', () => {
  const lapsed = { decision: 'approved', remark: 'Only for the pantry.', at: 'noon' };
  const report = applyDecisions(reportWith(), { expected: [], unexpected: [], lapsed });
  for (const document of [documentOf(report), manyDocument([{ key: 'a', name: 'shop', report }])])
    expect(RENDERERS.text(document)).toMatch(/no longer holds\W+(Remark +)?Only for the pantry/);
});

test('an implied answer differs from a given one, which outlasts the answer that implied it', () => {
  const [first, second] = [443, 8443].map((port) => ({ name: 'KEY', host: `${HOST}:${port}` }));
  const secondOf = (record) => shownReport(record).findings.find(({ destination }) => destination === second.host);
  const implied = withAnswer(after(['port']).record, first, true);
  expect(secondOf(implied)).toMatchObject({ answer: 'unexpected', implied: true });
  expect(secondOf(withAnswer(implied, first, undefined))).toMatchObject({ answer: 'open', implied: undefined });
  const given = withAnswer(implied, second, false);
  for (const record of [given, withAnswer(given, first, undefined)])
    expect(secondOf(record)).toMatchObject({ answer: 'unexpected', implied: undefined });
});

test('a host that both the policy and an answer expect is listed once', () => {
  expect(shownReport(after(['audit by policy', 'yes']).record).decisions.expected).toEqual([ROUTE]);
});

test('a stopped audit does not say that nothing has changed', () => {
  const { sections } = documentOf(shownReport(after(['audit', 'stop']).record));
  expect(sections.find(({ title }) => title.startsWith('Changes')).lines).toEqual([
    expect.stringContaining('More may have changed'),
  ]);
});
