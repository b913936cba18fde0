const PORTHOLE = /(^|[\\/])porthole(\.cjs|\.cmd)?$/i;

/** The server's own command and arguments, if these words run them through `porthole tap`. */
export function withoutTap(words: string[]): string[] | undefined {
  const at = words.findIndex((word, index) => word === 'tap' && PORTHOLE.test(words[index - 1] ?? ''));
  const dashes = at === -1 ? -1 : words.indexOf('--', at);
  return dashes !== -1 && dashes < words.length - 1 ? words.slice(dashes + 1) : undefined;
}
