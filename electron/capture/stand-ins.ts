// The placeholders that a recording or an export has where a plain capture has the text itself.

/** Not a known secret's: that is masked in every capture, so its coming or going is a change. */
const STAND_IN = /\[masked:(?:(?:hidden|path)(?:\.\d+)?|home|user|cut|session-id(?:\.\d+)?|likely\.[\w.-]+)\]/;
const HIDDEN_WORD = /\[masked:hidden[\].]/;
const STAND_IN_BUT_WORDS = new RegExp(`(?!${HIDDEN_WORD.source})${STAND_IN.source}`);

export const hasStandIn = (text: string): boolean => STAND_IN.test(text);

/** Whether `text` is these pieces, with something between each two of them. */
export function fitsAround([first = '', ...rest]: string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined || !text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at + 1);
    if (found === -1) return false;
    at = found + piece.length;
  }
  return text.endsWith(last) && text.length - last.length > at;
}

/** Where both texts hide words, two placeholders are two words. */
function mayStandFor(masked: string, text: string): boolean {
  return fitsAround(masked.split(HIDDEN_WORD.test(text) ? STAND_IN_BUT_WORDS : STAND_IN), text);
}

export function differInStandIns(one: string, other: string): boolean {
  return mayStandFor(one, other) || mayStandFor(other, one);
}

/** Pairs, in order, the names of two lists that differ only in stand-ins. It gives their places. */
export function pairNames(earlier: string[], later: string[]): [earlier: number, later: number][] {
  const free = new Map(later.entries());
  const freeMasked = new Map([...free].filter(([, name]) => hasStandIn(name)));
  const pairs: [number, number][] = [];
  for (const [place, name] of earlier.entries())
    for (const [partner, other] of hasStandIn(name) ? free : freeMasked) {
      if (!differInStandIns(name, other)) continue;
      pairs.push([place, partner]);
      free.delete(partner);
      freeMasked.delete(partner);
      break;
    }
  return pairs;
}
