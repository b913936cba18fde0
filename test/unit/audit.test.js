import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeDecoy } from '../../electron/secrets/decoy.ts';
import { findLeast } from '../../electron/trials/halving.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { inheritanceTest } from '../../electron/environment/host-policies.ts';
import { riskOf } from '../../electron/environment/variable-rules.ts';
import { HOSTS } from '../../shared/hosts.ts';

const names = (count) => Array.from({ length: count }, (_, index) => `V${index}`);

test('property: the search finds exactly the needed names, in about k·log n trials', () =>
  fc.assert(
    fc.asyncProperty(
      fc.subarray(names(256)).map((picked) => picked.slice(0, 6)),
      fc.subarray(names(256)),
      async (needed, likely) => {
        let trials = 0;
        const least = await findLeast(names(256), likely, async (given) =>
          ++trials && needed.every((name) => given.includes(name)) ? undefined : 'no',
        );
        expect(least).toEqual({ state: 'found', names: needed.toSorted() });
        expect(trials).toBeLessThanOrEqual(needed.length * (8 + 3) + 6);
      },
    ),
  ));

test('where either of two names would do, one is kept; what never works is said to fail', async () => {
  const either = async (given) => (given.includes('V3') || given.includes('V7') ? undefined : 'no');
  expect(await findLeast(names(10), [], either)).toEqual({ state: 'found', names: ['V3'] });
  expect(await findLeast(names(10), [], async () => 'broken')).toMatchObject({
    state: 'fails',
    reason: expect.stringContaining('broken'),
  });
});

test('property: one chance failure never gives a wrong answer', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(40), async (unlucky) => {
      let trials = 0;
      const least = await findLeast(names(64), [], async (given) =>
        trials++ !== unlucky && given.includes('V9') && given.includes('V40') ? undefined : 'no',
      );
      if (least.state !== 'flaky') expect(least).toEqual({ state: 'found', names: ['V40', 'V9'] });
    }),
  ));

test('property: a decoy has the shape of its secret, shares no content with it, and is recognized', () =>
  fc.assert(
    fc.property(
      fc.constantFrom('', 'ghp_', 'sk-ant-', 'AKIA'),
      fc.stringMatching(/^[g-zG-Z\d]{16,40}([-_/+][g-z]{4})?$/),
      (prefix, body) => {
        const decoy = makeDecoy(prefix + body);
        const shape = (text) => text.replace(/[a-z]/g, 'a').replace(/[A-Z]/g, 'A').replace(/\d/g, '0');
        expect([decoy.startsWith(prefix), shape(decoy), decoy.includes(body.slice(0, 12))]).toEqual([
          true,
          shape(prefix + body),
          false,
        ]);
        const masker = new Masker([{ name: 'KEY', value: decoy, role: 'decoy' }]);
        expect(masker.sightingsIn(btoa(`x${decoy}`))).toEqual([{ variable: 'KEY', decoy: true, encoding: 'base64' }]);
      },
    ),
  ));

test('a secret called harmless is no longer masked, until it is a secret again', () => {
  const secret = { name: 'KEY', value: 'made-up-value' };
  const masker = new Masker([secret, { ...secret, role: 'harmless' }]);
  expect(masker.mask('made-up-value')).toBe('made-up-value');
  masker.learn([secret]);
  expect(masker.mask('made-up-value')).toBe('[masked:KEY]');
});

test.each([
  ['typescript-sdk', 'linux', 'HOME', '() { :; }', {}, 'withheld'],
  ['typescript-sdk', 'win32', 'PathExt', '.EXE', {}, 'withheld'],
  ['python-sdk', 'win32', 'PathExt', '.EXE', {}, 'passed'],
  ['java-sdk', 'linux', 'API_TOKEN', 'x', {}, 'passed'],
  ['codex', 'linux', 'TZ', 'UTC', {}, 'passed'],
  ['codex', 'linux', 'SSL_CERT_FILE', '/x', {}, 'unverified'],
  ['claude-code', 'linux', 'OTEL_X', '1', {}, 'withheld'],
  ['claude-code', 'linux', 'OTHER', '1', { CLAUDE_CODE_MCP_ALLOWLIST_ENV: '1' }, 'unverified'],
  ['claude-desktop', 'darwin', 'PATH', '/bin', {}, 'unverified'],
  ['gemini', 'linux', 'GEMINI_CLI_TOKEN', 'x', {}, 'passed'],
  ['gemini', 'linux', 'monkey', 'x', {}, 'withheld'],
  ['gemini', 'linux', 'CACHE', 'https://me:pw@cache.invalid', {}, 'withheld'],
  ['gemini', 'linux', 'CACHE', 'redis://me:pw@cache.invalid', {}, 'passed'],
  ['gemini', 'linux', 'EDITOR', 'vi', { GITHUB_SHA: 'abc' }, 'withheld'],
])('%s on %s: %s=%s with %j is %s', (id, platform, name, value, variables, reach) => {
  expect(inheritanceTest(HOSTS[id].inherits, { platform, variables })(name, value)).toBe(reach);
});

test('variables that grant access or change what runs are flagged', () => {
  const kinds = ['SSH_AUTH_SOCK', 'DOCKER_HOST', 'KUBECONFIG', 'LD_PRELOAD', 'NODE_OPTIONS', 'EDITOR'].map(
    (name) => riskOf(name)?.kind,
  );
  expect(kinds).toEqual(['access', 'access', 'access', 'code', 'code', undefined]);
});
