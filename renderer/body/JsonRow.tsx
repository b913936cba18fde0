import { Copy, type LucideIcon, Route } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { plural } from '../../shared/format.ts';
import type { Outline } from '../../shared/traffic.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { Marked } from './Marked.tsx';
import type { Slot } from './tree-model.ts';

const INDENT = 13;
const DEEPEST_INDENT = 20;
/** A longer string may not fit a row that cannot wrap. */
const SHORT_STRING = 40;

export type RowCommand = 'toggle' | 'text' | 'value' | 'path';

export function opens({ type, count = 0, text = '' }: Outline): boolean {
  return count > 0 || (type === 'string' && /^\s*(\{\s*"|\[\s*[[{"\d-])/.test(text));
}

function Value({ outline, open }: { outline: Outline; open: boolean }): ReactNode {
  const { type, count = 0, text, clipped, glance = '' } = outline;
  if (text === undefined) {
    const size = count ? ` ${plural(count, type === 'object' ? 'key' : 'item')} ` : '';
    return (
      <span className="dim">
        {type === 'object' ? `{${size}}` : `[${size}]`} {!open && count > 0 && <Marked text={glance} />}
      </span>
    );
  }
  if (open) return <span className="dim">JSON in a string</span>;
  return (
    <span className={`json-${type}`}>
      <Marked text={(type === 'string' ? JSON.stringify(text) : text) + (clipped ? '…' : '')} revealable />
    </span>
  );
}

interface Props {
  slot: Slot;
  selected: boolean;
  /** What was last copied from the selected row. */
  copied: string | undefined;
  wraps: boolean;
  onCommand: (command: RowCommand) => void;
}

export function JsonRow({ slot: { parent, index }, selected, copied, wraps, onCommand }: Props): ReactNode {
  const outline = parent.child(index);
  const indent = Math.min(parent.depth, DEEPEST_INDENT) * INDENT;
  const style = { paddingLeft: indent + INDENT, backgroundSize: `${indent}px 100%` };
  if (!outline)
    return (
      <div className="json-row dim" style={style}>
        …
      </div>
    );
  const { key, text, clipped } = outline;
  const open = parent.open.has(index);
  const hasMore = clipped || text?.includes('\n') || (!wraps && (text?.length ?? 0) > SHORT_STRING);
  // The tree is one stop for Tab, and has keys for these.
  const commanding = (
    command: RowCommand,
    title: string,
  ): Pick<ComponentProps<'button'>, 'tabIndex' | 'title' | 'onClick'> => ({
    tabIndex: selected ? 0 : -1,
    title,
    onClick(event) {
      event.stopPropagation();
      onCommand(command);
    },
  });
  const link = (command: RowCommand, label: string, title: string): ReactNode => (
    <button type="button" className="link small" aria-label={label} {...commanding(command, title)}>
      {label}
    </button>
  );
  const copy = (command: RowCommand, label: string, title: string, Icon: LucideIcon): ReactNode => (
    <IconButton label={label} Icon={Icon} size={12} done={copied === command} {...commanding(command, title)} />
  );
  return (
    <div
      className={parent.depth > 0 ? 'json-row json-children' : 'json-row'}
      style={style}
      onClick={() => text === undefined && getSelection()?.isCollapsed && onCommand('toggle')}
    >
      {opens(outline) && (
        <span className="json-toggle" data-open={open} onClick={() => text !== undefined && onCommand('toggle')} />
      )}
      <span className={wraps && text !== undefined ? 'wrapped' : 'clipped'}>
        {parent.outline.children && (
          <>
            <span className={typeof key === 'number' ? 'dim' : 'accent'}>
              <Marked text={key === '' ? '""' : String(key)} />
            </span>
            {': '}
          </>
        )}
        <Value outline={outline} open={open} />
      </span>
      {text !== undefined && !open && opens(outline) && link('toggle', 'as JSON', 'Open the JSON in this string (→)')}
      {hasMore && link('text', 'as text', 'Show all of it (Enter)')}
      <span className="json-copy">
        {selected && copy('value', 'Copy this value', 'Copy this value (C)', Copy)}
        {selected && copy('path', 'Copy its path', 'Copy its path (P)', Route)}
      </span>
    </div>
  );
}
