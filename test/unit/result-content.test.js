import { expect, test } from 'vitest';
import { plainResultOf } from '../../shared/capture/plain-parts.ts';
import { looksLikeMarkdown } from '../../shared/capture/result-content.ts';
import { JsonNode } from '../../shared/json.ts';

test.each([
  ['# Report\n\nStatus: open\n\n- one', true],
  ['# Set-up\n\n```sh\nPORT=80\n```', true],
  ['# The shop\nPORT=80\nGLOB=*.js,*.ts', false],
  ['# The shop\r\ndb:\r\n  hosts:\r\n    - one', false],
  ['# The shop\n[db]\nport = 80', false],
])('a comment in a settings file is no heading: %j', (text, expected) => {
  expect(looksLikeMarkdown(text)).toBe(expected);
});

test.each([
  ['{ "b": 2, "a": 1 }', 1],
  ['{"a":1,"b":3}', 2],
  ['a is 1', 2],
])('an audience sees structured content only if it adds to the text %s', (text, count) => {
  const result = { content: [{ type: 'text', text }], structuredContent: { a: 1, b: 2 } };
  expect(plainResultOf('tools/call', JsonNode.of(JSON.stringify(result)))).toHaveLength(count);
});
