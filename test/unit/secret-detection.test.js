import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { secretsInVariable } from '../../electron/environment/variable-rules.ts';
import { root } from '../support/paths.js';

// Both sets are made up and model-labelled. The rules are tuned on the first only.
test.each(['development', 'held-out'])('precision and recall on the %s set are at least 0.95', (set) => {
  const labelled = JSON.parse(readFileSync(join(root, 'test', 'fixtures', 'variables', `${set}.json`), 'utf8'));
  const flagged = labelled.filter(({ name, value }) => secretsInVariable(name, value).length > 0);
  const right = flagged.filter(({ secret }) => secret).length;
  expect(labelled.length).toBeGreaterThanOrEqual(150);
  expect(right / flagged.length).toBeGreaterThanOrEqual(0.95);
  expect(right / labelled.filter(({ secret }) => secret).length).toBeGreaterThanOrEqual(0.95);
});
