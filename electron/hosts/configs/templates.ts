// Cuts a config's text into literal parts and references, by its host's syntax.
import { withDefault } from '../../environment/references.ts';
import type { ReferenceForm } from './dialects.ts';

export interface Reference {
  source: 'env' | 'file' | 'input' | 'place';
  name: string;
  fallback?: string;
  written: string;
}

export type Part = string | Reference;

// The earlier form wins where two match.
const FORMS: [ReferenceForm, Reference['source'], RegExp][] = [
  ['${place}', 'place', /\$\{(workspaceFolder(?:Basename|:[^{}]+)?|workspaceRoot|userHome|pathSeparator|\/)\}/],
  ['${editor}', 'place', /\$\{(cwd)\}/],
  [
    '${editor}',
    'input',
    /\$\{((?:config|command|extensionInstallFolder):[^{}]+|(?:file|relativeFile)(?:[A-Z][A-Za-z]+)?|execPath|selectedText|lineNumber)\}/,
  ],
  ['${env:X}', 'env', /\$\{env:([^{}]+)\}/],
  ['${input:X}', 'input', /\$\{input:([^{}]+)\}/],
  ['${file:X}', 'file', /\$\{file:([^{}]+)\}/],
  ['${X}', 'env', /\$\{([A-Za-z_]\w*(?::-[^{}]*)?)\}/],
  ['$X', 'env', /\$([A-Za-z_]\w*)/],
  ['%X%', 'env', /%([A-Za-z_]\w*)%/],
  ['{env:X}', 'env', /\{env:([^{}]+)\}/],
  ['{file:X}', 'file', /\{file:([^{}]+)\}/],
  ['{X}', 'input', /\{([\w.-]+)\}/],
];

export function partsOf(text: string, forms: ReferenceForm[]): Part[] {
  const active = FORMS.filter(([form]) => forms.includes(form));
  if (active.length === 0 || !/[${%]/.test(text)) return [text];
  const parts: Part[] = [];
  let done = 0;
  for (const match of text.matchAll(new RegExp(active.map(([, , { source }]) => source).join('|'), 'g'))) {
    const which = match.findIndex((group, index) => index > 0 && group !== undefined);
    const source = active[which - 1]?.[1] ?? 'env';
    const [name = '', fallback] = source === 'env' ? withDefault(match[which] ?? '') : [match[which]];
    parts.push(text.slice(done, match.index), { source, name, fallback, written: match[0] });
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

/** A reference that a host left as it is, or a README's placeholder. It stands where a secret should, and is none. */
export function isUnfilled(value: string): boolean {
  return (
    /^(\$?\{(env:|input:)?[\w.-]+\}|[$%][A-Z]+(_[A-Z]+)+%?|<your[\w -]+>)$/i.test(value) && !/^[$%]\w*[a-z]/.test(value)
  );
}
