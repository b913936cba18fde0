const IS_MAC = navigator.userAgent.includes('Macintosh');

export const MODIFIER = IS_MAC ? '⌘' : 'Ctrl';

export function hasModifier(event: { ctrlKey: boolean; metaKey: boolean }): boolean {
  return IS_MAC ? event.metaKey : event.ctrlKey;
}

export function describeKey({ key = '', bare }: { key?: string; bare?: boolean }): string {
  return `${bare ? '' : `${MODIFIER} `}${key.length === 1 ? key.toUpperCase() : key}`;
}
