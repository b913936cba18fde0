import { isRecord, tryParseJson } from '../../shared/json.ts';
import { findByShape, findSecrets, type NamedSecret } from './secret-rules.ts';

// Tools use "key" and "token" for lookups, cursors and coins, so those names alone prove nothing.
const AMBIGUOUS_NAME = /^(keys?|tokens?|auth|sig|signature|salt|pass|pat)$/i;
// Under other secret names, such as progressToken, a number is an id or a count.
const NUMERIC_PASSWORD = /pass(word|wd|code|phrase)$/i;

/** Credentials that the user typed into a request. */
export function secretsInArguments(json: string): NamedSecret[] {
  const secrets: NamedSecret[] = [];
  const queue: [name: string, value: unknown][] = [['argument', tryParseJson(json)]];
  for (const [name, value] of queue) {
    if (typeof value === 'string') {
      const findings = AMBIGUOUS_NAME.test(name) ? findByShape(value) : findSecrets(name, value);
      // A tool's input is often source code or prose, where `token=x` is no setting of the user's.
      for (const finding of findings)
        if (!finding.innerSetting) secrets.push({ name, value: finding.value, role: 'quiet' });
    } else if (typeof value === 'number' && NUMERIC_PASSWORD.test(name)) queue.push([name, String(value)]);
    else if (Array.isArray(value)) for (const item of value) queue.push([name, item]);
    else if (isRecord(value)) for (const member of Object.entries(value)) queue.push(member);
  }
  return secrets;
}

/** For a value that is still being typed, which is judged by its name as if it were longer. */
export function isSecretArgument(name: string, value = ''): boolean {
  return [value, 'Something-1'].some((text) => secretsInArguments(JSON.stringify({ [name]: text })).length > 0);
}
