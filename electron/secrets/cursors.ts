// The cursors that a server has given. A tool may take one back as `token`, and it looks just like a credential.

export const CURSOR =
  /cursor|(?:page|paging|pagination|next|prev|previous|sync|resume|continuation|progress)[_-]?token/i;
const NAMED_CURSOR = new RegExp(
  String.raw`(?:${CURSOR.source})[\\"']{0,8} ?[:=] ?[\\"']{0,8}([\w+/=.~-]{8,4096})`,
  'gi',
);
const MOST_KEPT = 1000;
/** A cursor stands before or after its page, so only this much is read at each end of a long one. */
const MARGIN = 8192;

export class Cursors extends Set<string> {
  note(text: string): void {
    const ends = text.length > 2 * MARGIN ? `${text.slice(0, MARGIN)}\n${text.slice(-MARGIN)}` : text;
    // A slice would keep its whole message in memory.
    for (const [, cursor = ''] of ends.matchAll(NAMED_CURSOR)) this.add(structuredClone(cursor));
    if (this.size > MOST_KEPT) for (const oldest of [...this].slice(0, -MOST_KEPT / 2)) this.delete(oldest);
  }
}
