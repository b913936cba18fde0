import type { ReactNode } from 'react';
import { clip } from '../../shared/format.ts';
import { JsonNode } from '../../shared/json.ts';
import { SafeText } from '../ui/SafeText.tsx';

/** Each hint's word and meaning when it is true, and when it is false. */
const HINTS = {
  readOnlyHint: [
    ['read-only', 'changes nothing'],
    ['writes', 'may change things'],
  ],
  destructiveHint: [
    ['destructive', 'may delete or overwrite'],
    ['not destructive', 'only adds'],
  ],
  idempotentHint: [
    ['idempotent', 'has no further effect when a call is repeated'],
    ['not idempotent', 'has an effect each time a call is repeated'],
  ],
  openWorldHint: [
    ['open world', 'deals with outside systems, such as the web'],
    ['closed world', 'deals only with its own data, not with outside systems'],
  ],
};
/** The specification gives these no meaning on a read-only tool. */
const ABOUT_WRITING = ['destructiveHint', 'idempotentHint'];

/** A tool's title, and what its server claims of it. */
export function Annotations({ definition }: { definition: string }): ReactNode {
  const tool = JsonNode.of(definition);
  const title = tool.get('title')?.string ?? tool.get('annotations', 'title')?.string;
  const readOnly = tool.get('annotations', 'readOnlyHint')?.raw === 'true';
  const hints = Object.entries(HINTS).flatMap(([name, words]) => {
    const value = tool.get('annotations', name)?.raw ?? '';
    const [word, meaning] = words[['true', 'false'].indexOf(value)] ?? [];
    return word && !(readOnly && ABOUT_WRITING.includes(name))
      ? { word, claim: `that this tool ${meaning} (${name}: ${value})` }
      : [];
  });
  if (!title && hints.length === 0) return undefined;
  return (
    <div className="row wraps tool-hints">
      {title && (
        <strong className="wrapped">
          <SafeText text={clip(title, 200)} />
        </strong>
      )}
      {hints.map(({ word, claim }) => (
        <span
          key={word}
          className={word === 'destructive' ? 'chip warning' : 'chip'}
          title={`The server claims ${claim}`}
        >
          {word}
        </span>
      ))}
    </div>
  );
}
