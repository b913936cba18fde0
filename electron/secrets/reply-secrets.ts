// The credentials that a server or its gateway hands out in a reply's headers.
import { unescape } from 'node:querystring';
import type { HeaderList } from '../../shared/entries.ts';
import { looksGenerated } from './own-part.ts';
import { kindByName } from './secret-names.ts';
import { type NamedSecret } from './secret-rules.ts';

type Pair = [name: string, value: string];

const CREDENTIAL_COOKIE = /sess|sid|auth|token|jwt|[cx]srf|key|secret|pass|login|remember/i;
const SIGN_IN_PARAMETER = /ticket|^(code|jsessionid|SAMLart)$/i;
const PARAMETER = /[?&#;]([\w.-]{1,64})=([^?&#;]+)/g;

const isCredential = ([name, value]: Pair): boolean =>
  (SIGN_IN_PARAMETER.test(name) || kindByName(name, value) !== undefined) && looksGenerated(value);

export const isSecretCookie = (name: string, value: string): boolean =>
  CREDENTIAL_COOKIE.test(name) || looksGenerated(value);

function inCookie(header: string): Pair[] {
  const [, cookie, secret] = /^([^=]+)="?([^;"]{8,})/.exec(header) ?? [];
  return cookie && secret && isSecretCookie(cookie, secret) ? [[`cookie.${cookie}`, secret]] : [];
}

/** Decoded first, since a parameter often holds the address to return to, with parameters of its own. */
function inRedirect(location: string): Pair[] {
  const parameters = unescape(location).matchAll(PARAMETER);
  return Array.from(parameters, ([, name = '', value = '']): Pair => [name, value]).filter(isCredential);
}

function inHeader([name, value]: Pair): Pair[] {
  if (name === 'set-cookie') return inCookie(value);
  if (name === 'location') return inRedirect(value);
  const header: Pair = [name, value.replace(/^Bearer +/i, '')];
  return isCredential(header) ? [header] : [];
}

export function secretsInReply(headers: HeaderList): NamedSecret[] {
  return headers.flatMap(inHeader).map(([name, value]) => ({ name, value, role: 'quiet' }));
}
