import fc from 'fast-check';

export const cuts = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { maxLength: 12 });

/** Cuts a string or a buffer at fractions of its length. */
export function cutAt(whole, fractions) {
  const places = [
    ...new Set([0, ...fractions.map((fraction) => Math.floor(fraction * whole.length)), whole.length]),
  ].toSorted((a, b) => a - b);
  return places.slice(1).map((end, index) => whole.slice(places[index], end));
}
