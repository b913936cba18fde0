const IS_MAC = navigator.userAgent.includes('Macintosh');

export const MODIFIER = IS_MAC ? '⌘' : 'Ctrl';

export function hasModifier(event: { ctrlKey: boolean; metaKey: boolean }): boolean {
  return IS_MAC ? event.metaKey : event.ctrlKey;
}
