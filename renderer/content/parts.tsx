import { createContext, type ReactNode, use, useState } from 'react';
import type { ContentPart } from '../../shared/content.ts';
import { formatSize } from '../../shared/format.ts';
import { type Locator, mediaUrl } from '../../shared/traffic.ts';
import { CopyButton } from '../body/CopyButton.tsx';
import { JsonTree } from '../body/JsonTree.tsx';
import { PagedText } from '../body/PagedText.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { fileNameOf } from '../../shared/file-names.ts';
import { SaveButton } from './SaveButton.tsx';

const Markdown = onDemand(() => import('./Markdown.tsx'));
const MOST_MARKDOWN_PAGES = 5;
const DAMAGE = {
  invalid: 'The data is not plain base64. Look at the result as it was sent.',
  masked: 'The data held a known secret, which was masked, so it cannot be shown or saved.',
};

/** Where an image or a sound is loaded from. */
export const MediaAddress = createContext(mediaUrl);

export type Source = Omit<Locator, 'at'>;

interface Props<Type extends ContentPart['type']> {
  part: ContentPart & { type: Type };
  source: Source;
}

export function Caption({
  part,
  kind,
  children,
}: {
  part: ContentPart;
  kind: string;
  children?: ReactNode;
}): ReactNode {
  const size = 'size' in part && part.size !== undefined && formatSize(part.size);
  const facts = [kind, part.mimeType, size, part.annotations].filter(Boolean).join(', ');
  return (
    <figcaption className="row dim small">
      {part.role && (
        <strong className="chip">
          <SafeText text={part.role} />
        </strong>
      )}
      <span className="clipped grow" title={part.uri}>
        <SafeText text={part.uri && part.type !== 'link' ? `${part.uri} · ${facts}` : facts} />
      </span>
      {children}
    </figcaption>
  );
}

export function TextPart({ part, source, alone }: Props<'text'> & { alone: boolean }): ReactNode {
  const { json, first, markdown, at } = part;
  const [formatted, setFormatted] = useState(json !== undefined || (markdown && first.pages <= MOST_MARKDOWN_PAGES));
  const locator = { ...source, at };
  const plain = <PagedText locator={locator} first={first} />;
  // Where nothing needs introducing, the text comes first.
  const introduced = !alone || (part.role ?? part.uri) !== undefined || first.text.length > 400;
  const caption = (
    <Caption part={part} kind={json ? 'JSON text' : 'text'}>
      {(json ?? first.pages <= MOST_MARKDOWN_PAGES) && (
        <button type="button" className="link" onClick={() => setFormatted(!formatted)}>
          {formatted ? 'as text' : json ? 'as tree' : 'as Markdown'}
        </button>
      )}
      <CopyButton label="Copy the text" locator={locator} />
      <SaveButton
        label="Save the text"
        locator={locator}
        name={fileNameOf(part, json ? 'json' : markdown ? 'md' : 'txt')}
      />
    </Caption>
  );
  return (
    <figure>
      {introduced && caption}
      {formatted && json && <JsonTree source={source} outline={json} />}
      {formatted && !json && <Markdown locator={locator} first={first} plain={plain} />}
      {!formatted && plain}
      {!introduced && caption}
    </figure>
  );
}

export function EncodedPart({ part, source }: Props<'image' | 'audio' | 'binary'>): ReactNode {
  const [unreadable, setUnreadable] = useState(false);
  const addressOf = use(MediaAddress);
  const { type, damage, at } = part;
  const locator = { ...source, at };
  const media = {
    src: damage || type === 'binary' ? undefined : addressOf(locator),
    onError: () => setUnreadable(true),
  };
  const origin = part.uri ?? (part.role ? `From the ${part.role}` : 'Returned by the tool');
  const noun = type === 'binary' ? 'data' : type;
  return (
    <figure>
      <Caption part={part} kind={type}>
        {!damage && <SaveButton label={`Save the ${noun}`} locator={locator} name={fileNameOf(part, 'bin')} encoded />}
      </Caption>
      {damage || unreadable ? (
        <p className="warning">{damage ? DAMAGE[damage] : `The data is not ${noun} of a kind that can be shown.`}</p>
      ) : (
        <>
          {type === 'image' && <img {...media} alt={origin} decoding="async" />}
          {type === 'audio' && <audio {...media} aria-label={origin} controls />}
        </>
      )}
    </figure>
  );
}

export function JsonPart({ part, source }: Props<'json'>): ReactNode {
  const locator = { ...source, at: part.outline.at };
  return (
    <figure>
      <Caption part={part} kind={part.label}>
        <CopyButton label="Copy the JSON" locator={locator} />
        <SaveButton label="Save the JSON" locator={locator} name="result.json" />
      </Caption>
      <JsonTree source={source} outline={part.outline} />
    </figure>
  );
}
