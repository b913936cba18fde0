import { afterAll, beforeAll, expect, test } from 'vitest';
import { openSuite } from '../conformance/suite.js';

const GRANTS = ['auth/enterprise-managed-authorization', 'auth/wif-jwt-bearer', 'auth/dpop-nonce'];

let suite;
beforeAll(async () => void (suite = await openSuite()));
afterAll(() => suite?.close());

test.each([
  ['2025-11-25', 18, GRANTS],
  ['2026-07-28', 32, []],
])(
  'the official suite passes what %s requires: %i scenarios',
  async (revision, count, optional) => {
    const results = await suite.requiredSet(revision, optional);
    expect(results.filter(({ faults }) => faults.length > 0)).toEqual([]);
    expect(results).toHaveLength(count + optional.length);
  },
  180_000,
);
