// Cookies by RFC 6265, with one jar for each origin.
import { CookieJar } from 'tough-cookie';
import type { HeaderList } from '../../../shared/entries.ts';
import type { CookieJars } from '../../../shared/options.ts';

/** RFC 6265 asks for room for 50 cookies of 4096 bytes. */
const MOST_COOKIES = 180;
const LONGEST_COOKIE = 8192;

const nameOf = (pair: string): string => pair.replace(/=.*/s, '').trim();

export function keepCookies(jars: CookieJars, url: URL, headers: HeaderList): void {
  for (const [name, value] of headers) {
    if (name !== 'set-cookie' || value.length > LONGEST_COOKIE) continue;
    const jar = jars.get(url.origin) ?? new CookieJar(undefined, { allowSecureOnLocal: false });
    jars.set(url.origin, jar);
    const cookie = jar.setCookieSync(value, url.href, { ignoreError: true });
    // The library would count Max-Age from each use, so that a cookie in use never expired.
    if (typeof cookie?.maxAge === 'number' && cookie.maxAge > 0) {
      cookie.expires = cookie.expiryDate() ?? null;
      cookie.maxAge = null;
    }
    const all = jar.getCookiesSync(url.href, { allPaths: true });
    const [oldest] = all.toSorted((a, b) => a.creationIndex - b.creationIndex);
    if (oldest && all.length > MOST_COOKIES) void jar.store.removeCookie(oldest.domain, oldest.path, oldest.key);
  }
}

/** The value of a Cookie header. As in a browser, a cookie that the server sets replaces a `given` one of that name. */
export function cookiesFor(jars: CookieJars, url: URL, given = ''): string {
  const kept = (jars.get(url.origin)?.getCookiesSync(url.href) ?? []).map((cookie) => cookie.cookieString());
  if (kept.length === 0) return given;
  const replaced = new Set(kept.map(nameOf));
  return [...given.split(/; */).filter((pair) => pair !== '' && !replaced.has(nameOf(pair))), ...kept].join('; ');
}
