import type { About } from './content.ts';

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

/** Keeps only the harmless characters of a name that may come from a server: it is no path, hidden file or device. */
export function safeFileName(name: string): string {
  return name
    .replace(/[^\p{L}\p{N}._-]+/gu, '-')
    .slice(-100)
    .replace(/^\.+|\.$/g, '-')
    .replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i, '-');
}
