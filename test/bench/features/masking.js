// Masking, through the command line. `bare` is the same work with no secret to mask.
import { createHash } from 'node:crypto';
import { command, loadServer } from '../cases.js';

const madeUp = (index, encoding = 'base64url') => createHash('sha256').update(`secret ${index}`).digest(encoding);
const SHAPES = {
  tokens: (index) => madeUp(index).slice(0, 16 + (index % 28)),
  hex: (index) => madeUp(index, 'hex').slice(0, 32),
  punctuated: (index) => madeUp(index).slice(0, 9).replace(/.../g, '$&!'),
  short: (index) => madeUp(index).slice(0, 6),
  alike: (index) => `${123_456 + index}.${654_321 - index}`,
};

const secrets = (shape, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`APP_${index}_PASSWORD`, SHAPES[shape](index)]));

function masking(tool, input, env) {
  const call = ['call', tool, '--args', JSON.stringify(input), '--capture', 'c.jsonl', ...loadServer()];
  return async () => ({ ms: await command(call, env), bare: await command(call) });
}

export const CASES = {
  ...Object.fromEntries(
    Object.keys(SHAPES).flatMap((shape) =>
      [10, 200, 2000].map((count) => [
        `mask-${shape}-${count}`,
        masking('flood', { count: 100_000, bytes: 200 }, secrets(shape, count)),
      ]),
    ),
  ),
  'mask-flood-1m': masking('flood', { count: 1_000_000, bytes: 200 }, secrets('tokens', 200)),
  'mask-text-50mb': masking('big', { megabytes: 50 }, secrets('tokens', 200)),
  'mask-json-50mb': masking('big', { megabytes: 50, shape: 'json' }, secrets('tokens', 200)),
};
