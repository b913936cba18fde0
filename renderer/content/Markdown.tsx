// Markdown as React elements. No HTML is ever made of it, and no image is loaded.
import './content.css';
import MarkdownIt from 'markdown-it';
import { createElement, Fragment, type ReactNode, useMemo } from 'react';
import type { Locator, TextPage } from '../../shared/traffic.ts';
import { ask } from '../bridge.ts';
import { useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { WebLink } from './WebLink.tsx';

const MOST_TOKENS = 30_000;
const DEEPEST = 100;
/** Blocks are laid out this many at a time. */
const STRETCH = 50;

const parser = new MarkdownIt({ linkify: true, breaks: true });
type Token = ReturnType<typeof parser.parse>[number];

function leafOf(token: Token): ReactNode {
  const text = <SafeText text={token.content} />;
  switch (token.type) {
    case 'inline':
      return createElement(Fragment, null, ...nodesOf(token.children ?? []));
    case 'fence':
    case 'code_block':
      return <pre>{text}</pre>;
    case 'code_inline':
      return <code>{text}</code>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'image':
      return (
        <span className="unloaded">
          Image not loaded: <WebLink url={String(token.attrGet('src'))}>{token.content ? text : 'its address'}</WebLink>
        </span>
      );
    default:
      return text;
  }
}

function elementOf(opening: Token, children: ReactNode[]): ReactNode {
  const inner = createElement(Fragment, null, ...children);
  if (opening.hidden) return inner;
  if (opening.tag === 'a')
    return (
      <WebLink url={String(opening.attrGet('href'))} spelt={opening.info === 'auto'}>
        {inner}
      </WebLink>
    );
  // A server's headings must not pose as the window's own.
  if (/^h\d$/.test(opening.tag)) return <p className={`heading ${opening.tag}`}>{inner}</p>;
  const textAlign = /right|center/.exec(String(opening.attrGet('style')))?.[0];
  return createElement(opening.tag, { start: opening.attrGet('start') ?? undefined, style: { textAlign } }, inner);
}

/** The tokens are flat, with a pair of them around the content of each element. */
function nodesOf(tokens: Token[]): ReactNode[] {
  const top: ReactNode[] = [];
  const open: { token: Token; children: ReactNode[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) open.push({ token, children: [] });
    else {
      const closed = token.nesting === -1 ? open.pop() : undefined;
      (open.at(-1)?.children ?? top).push(closed ? elementOf(closed.token, closed.children) : leafOf(token));
    }
  }
  return top;
}

function render(text: string): ReactNode {
  const blocks = parser.parse(text, {});
  const tokens = blocks.flatMap((block) => block.children ?? block);
  let depth = 0;
  if (tokens.length > MOST_TOKENS || tokens.some(({ nesting }) => (depth += nesting) >= DEEPEST)) return undefined;
  const nodes = nodesOf(blocks);
  return Array.from({ length: Math.ceil(nodes.length / STRETCH) }, (_, key) =>
    createElement('div', { key, className: 'markdown' }, ...nodes.slice(key * STRETCH, (key + 1) * STRETCH)),
  );
}

/** For a text that is at hand. `plain` is shown if it is too much to format. */
export function MarkdownText({ text, plain }: { text: string | undefined; plain: ReactNode }): ReactNode {
  const rendered = useMemo(() => text && render(text), [text]);
  return (
    rendered || (
      <>
        {text && <p className="dim">This has too much markup to be formatted.</p>}
        {plain}
      </>
    )
  );
}

interface Props {
  locator: Locator;
  first: TextPage;
  /** The same as plain text, for while it loads and for when it is too much to format. */
  plain: ReactNode;
}

export default function Markdown({ locator, first, plain }: Props): ReactNode {
  const { value: rest, problem } = useLoaded('', () =>
    Promise.all(Array.from({ length: first.pages - 1 }, (_, index) => ask('getText', { ...locator, page: index + 1 }))),
  );
  const text = first.pages === 1 ? first.text : rest && [first, ...rest].map((page) => page.text).join('');
  return problem ? <ProblemView problem={problem} /> : <MarkdownText text={text} plain={plain} />;
}
