import { showControls } from '../../shared/format.ts';

/** Keeps text as text, in an element or an attribute. */
export function escape(text: string): string {
  return showControls(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
