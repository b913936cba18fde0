import { expect, test } from 'vitest';
import { looksLikeMarkdown } from '../../shared/capture/result-content.ts';

test.each([
  ['# Report\n\nStatus: open\n\n- one', true],
  ['# Set-up\n\n```sh\nPORT=80\n```', true],
  ['# The shop\nPORT=80\nGLOB=*.js,*.ts', false],
  ['# The shop\r\ndb:\r\n  hosts:\r\n    - one', false],
  ['# The shop\n[db]\nport = 80', false],
])('a comment in a settings file is no heading: %j', (text, expected) => {
  expect(looksLikeMarkdown(text)).toBe(expected);
});
