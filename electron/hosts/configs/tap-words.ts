const PORTHOLE = /(^|[\\/])porthole(\.cjs|\.cmd)?$/i;

/** Makes the app's executable run a script. On Windows, a tap adds it to the entry's variables. */
export const AS_NODE = 'ELECTRON_RUN_AS_NODE';

/** Whether the tap in these words is one that added that variable. */
export function tapSetsVariable(words: string[]): boolean {
  return withoutTap(words) !== undefined && /(^|[\\/])(porthole|electron)\.exe$/i.test(words[0] ?? '');
}

/** The server's own command and arguments, if these words run them through `porthole tap`. */
export function withoutTap(words: string[]): string[] | undefined {
  const at = words.findIndex((word, index) => word === 'tap' && PORTHOLE.test(words[index - 1] ?? ''));
  const dashes = at === -1 ? -1 : words.indexOf('--', at);
  return dashes !== -1 && dashes < words.length - 1 ? words.slice(dashes + 1) : undefined;
}
