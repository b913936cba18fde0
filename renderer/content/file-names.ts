import type { About } from '../../shared/content.ts';

/** Subtypes that are not their own extension. */
const EXTENSIONS = new Map(
  Object.entries({
    plain: 'txt',
    markdown: 'md',
    jpeg: 'jpg',
    mpeg: 'mp3',
    javascript: 'js',
    gzip: 'gz',
    'octet-stream': 'bin',
  }),
);

/** A name to offer in the save dialog: the resource's own, or one made from its type. */
export function fileNameOf({ uri = '', mimeType = '' }: About, otherwise: string): string {
  const name =
    uri
      .replace(/[?#].*/s, '')
      .split('/')
      .at(-1) || 'result';
  if (/\.\w{1,8}$/.test(name)) return name;
  const subtype = /^\w+\/(?:x-)?([a-z\d-]+)(?:[+;]|$)/.exec(mimeType.toLowerCase())?.[1];
  return `${name}.${subtype ? (EXTENSIONS.get(subtype) ?? subtype) : otherwise}`;
}
