import './body.css';
import { type ReactNode, useState } from 'react';
import { formatCount, plural } from '../../shared/format.ts';
import type { Locator, Outline, TextPage } from '../../shared/traffic.ts';
import { act } from '../shell/app-store.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { PagedText } from './PagedText.tsx';

interface Props {
  source: Omit<Locator, 'at'>;
  outline: Outline;
}

function Key({ name }: { name: string | number }): ReactNode {
  return (
    <>
      <span className={typeof name === 'number' ? 'dim' : 'accent'}>
        <SafeText text={name === '' ? '""' : String(name)} />
      </span>
      {': '}
    </>
  );
}

function Scalar({ source, outline }: Props): ReactNode {
  const { key, type, text = '', clipped, at } = outline;
  const [opened, setOpened] = useState<{ page: TextPage } | { inner: Outline }>();
  const locator = { ...source, at };
  const link = (label: string, open: () => Promise<typeof opened>): ReactNode => (
    <button type="button" className="link small" onClick={() => void open().then(setOpened)}>
      {label}
    </button>
  );
  return (
    <div className="json-line">
      <Key name={key} />
      {opened ? (
        link('close', async () => undefined)
      ) : (
        <>
          <span className={`json-${type}`}>
            <SafeText text={(type === 'string' ? JSON.stringify(text) : text) + (clipped ? '…' : '')} revealable />
          </span>
          {(clipped || text.includes('\n')) &&
            link('as text', () => act('getText', { ...locator, page: 0 }).then((page) => page && { page }))}
          {type === 'string' &&
            /^\s*(\{\s*"|\[\s*[[{"\d])/.test(text) &&
            link('as JSON', () => act('getOutline', { ...locator, from: 0 }).then((inner) => inner && { inner }))}
        </>
      )}
      {opened && (
        <div className="json-children">
          {'page' in opened ? (
            <PagedText locator={locator} first={opened.page} />
          ) : (
            <Children source={source} outline={opened.inner} />
          )}
        </div>
      )}
    </div>
  );
}

function Children({ source, outline }: Props): ReactNode {
  const { count = 0, at, children: first = [] } = outline;
  const [{ from, children }, setShown] = useState({ from: 0, children: first });
  if (outline.text !== undefined) return <Scalar source={source} outline={outline} />;
  const turn = (label: string, to: number): ReactNode => (
    <button
      type="button"
      className="link small"
      disabled={to === from || to < 0 || to >= count}
      onClick={() =>
        void act('getOutline', { ...source, at, from: to }).then(
          (next) => next?.children && setShown({ from: to, children: next.children }),
        )
      }
    >
      {label}
    </button>
  );
  return (
    <>
      {count > first.length && (
        <div className="row pager">
          <span className="dim small">
            {formatCount(from + 1)} to {formatCount(from + children.length)} of {formatCount(count)}
          </span>
          {turn('First', 0)}
          {turn('Previous', from - first.length)}
          {turn('Next', from + first.length)}
          {turn('Last', Math.floor((count - 1) / first.length) * first.length)}
        </div>
      )}
      {children.map((child) =>
        child.text === undefined ? (
          <Container key={child.at.join()} source={source} outline={child} />
        ) : (
          <Scalar key={child.at.join()} source={source} outline={child} />
        ),
      )}
    </>
  );
}

function Container({ source, outline }: Props): ReactNode {
  const { key, type, count = 0, at } = outline;
  const [opened, setOpened] = useState(outline.children && outline);
  const summary =
    type === 'object'
      ? `{${count ? ` ${plural(count, 'key')} ` : ''}}`
      : `[${count ? ` ${plural(count, 'item')} ` : ''}]`;
  const toggle = async (): Promise<void> =>
    setOpened(opened ? undefined : await act('getOutline', { ...source, at, from: 0 }));
  return (
    <div className="json-line">
      <button
        type="button"
        className="json-toggle"
        aria-expanded={opened !== undefined}
        disabled={count === 0}
        onClick={() => void toggle()}
      >
        <Key name={key} />
        <span className="dim">{summary}</span>
      </button>
      {opened && (
        <div className="json-children">
          <Children source={source} outline={opened} />
        </div>
      )}
    </div>
  );
}

/** JSON exactly as sent: digits, key order and duplicate keys. Large values open as they are asked for. */
export function JsonTree({ source, outline }: Props): ReactNode {
  return (
    <div className="json-tree mono">
      {outline.count === 0 ? (
        <span className="dim">{outline.type === 'array' ? '[]' : '{}'}</span>
      ) : (
        <Children source={source} outline={outline} />
      )}
    </div>
  );
}
