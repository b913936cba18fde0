/** What is suspicious about a page that the user is asked to visit. */
export function pageWarning(address: string): string | undefined {
  if (!URL.canParse(address)) return 'This is not a valid address.';
  const { protocol, hostname, username, password } = new URL(address);
  if (protocol !== 'https:' && protocol !== 'http:') return 'This is not a web address.';
  if (username || password) return `What stands before the @ is not the site. The site is ${hostname}.`;
  if (/(^|\.)xn--/.test(hostname)) return `The site's name has letters that may imitate others: ${hostname}.`;
  const local = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  return protocol === 'http:' && !local ? 'The connection to this page is not encrypted.' : undefined;
}
