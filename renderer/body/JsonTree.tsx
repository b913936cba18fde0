import './body.css';
import { type KeyboardEvent, type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Locator, Outline, TextPage } from '../../shared/traffic.ts';
import { FromCapture, SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { asksToFind, FindBox } from './FindBox.tsx';
import { JsonRow, opens, type RowCommand } from './JsonRow.tsx';
import { Hits, hitsPattern } from './Marked.tsx';
import { PagedText } from './PagedText.tsx';
import { pathOf, rowOf, type Slot } from './tree-model.ts';
import { FlowingRows, type TreeRowsProps, VirtualRows } from './TreeRows.tsx';
import { useTree } from './use-tree.ts';

const MOST_FLOWING_ROWS = 250;

interface Props {
  source: Omit<Locator, 'at'>;
  outline: Outline;
}

/** The command that a key stands for on a row. */
function commandFor({ key, altKey, ctrlKey, metaKey }: KeyboardEvent, { parent, index }: Slot): RowCommand | undefined {
  const outline = parent.child(index);
  if (!outline || altKey) return undefined;
  if (key === 'c') return getSelection()?.isCollapsed ? 'value' : undefined;
  if (ctrlKey || metaKey) return undefined;
  if (key === 'p') return 'path';
  if (key === 'Enter' && outline.type === 'string') return 'text';
  const toggles = key === 'Enter' || key === ' ' || key === (parent.open.has(index) ? 'ArrowLeft' : 'ArrowRight');
  return toggles && opens(outline) ? 'toggle' : undefined;
}

function Tree({ source, outline }: Props): ReactNode {
  const { root, toggle, load, follow } = useTree(source, outline);
  const [chosen, setChosen] = useState<Slot>();
  const [revealed, setRevealed] = useState<{ index: number }>();
  const [shown, setShown] = useState({ first: 0, visible: 0 });
  const [sought, setSought] = useState('');
  const [findAsked, setFindAsked] = useState(false);
  const [asText, setAsText] = useState<{ path: string; at: number[]; first: TextPage }>();
  const [copied, setCopied] = useState<string>();
  const filterHits = use(Hits);
  const box = useRef<HTMLDivElement>(null);
  const flows = root.rows <= MOST_FLOWING_ROWS;
  const selected = chosen && rowOf(chosen);
  const loadShown = useEffectEvent(() => (flows ? load(0, root.rows) : load(shown.first, shown.visible)));
  useEffect(() => void loadShown(), [shown, root.rows]);
  // The rows are another element once there are many, or once a text has stood in their place.
  const keepFocus = useEffectEvent(() => {
    if (chosen && document.activeElement === document.body)
      box.current?.querySelector<HTMLElement>('[role=tree], .paged-text')?.focus({ preventScroll: true });
  });
  useEffect(() => keepFocus(), [flows, asText]);

  function choose(slot: Slot): void {
    setChosen(slot);
    setCopied(undefined);
    setRevealed({ index: rowOf(slot) });
  }

  async function run(command: RowCommand, slot: Slot): Promise<void> {
    const at = slot.parent.child(slot.index)?.at;
    if (!at) return;
    choose(slot);
    if (command === 'toggle') await toggle(slot);
    else if (command === 'text') {
      const first = await act('getText', { ...source, at, page: 0 });
      setAsText(first && { path: pathOf(slot), at, first });
    } else {
      await (command === 'path' ? act('copyText', { text: pathOf(slot) }) : act('copyValue', { ...source, at }));
      setCopied(command);
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (asksToFind(event)) return setFindAsked(true);
    if (!chosen || (event.target as HTMLElement).role !== 'tree') return;
    const command = commandFor(event, chosen);
    if (command) void run(command, chosen);
    else if (event.key === 'ArrowLeft' && chosen.parent.slot) choose(chosen.parent.slot);
    else return;
    event.preventDefault();
  }

  const rows: TreeRowsProps = {
    count: root.rows,
    selected,
    revealed,
    onSelect(row) {
      setChosen(root.slotAt(row));
      if (row !== selected) setCopied(undefined);
    },
    describeRow(row) {
      const { parent, index } = root.slotAt(row);
      const child = parent.child(index);
      return {
        'aria-level': parent.depth + 1,
        'aria-posinset': index + 1,
        'aria-setsize': parent.count,
        'aria-expanded': child && opens(child) ? parent.open.has(index) : undefined,
      };
    },
    renderRow(row) {
      const slot = root.slotAt(row);
      return (
        <JsonRow
          slot={slot}
          selected={row === selected}
          copied={copied}
          wraps={flows}
          onCommand={(command) => void run(command, slot)}
        />
      );
    },
  };
  return (
    <div ref={box} className="json-tree" onKeyDown={onKeyDown}>
      {asText && (
        <>
          <div className="row">
            <button type="button" className="link" onClick={() => setAsText(undefined)}>
              Back to the tree
            </button>
            <span className="dim mono clipped">
              <SafeText text={asText.path} />
            </span>
          </div>
          <PagedText locator={{ ...source, at: asText.at }} first={asText.first} initiallySought={sought} />
        </>
      )}
      {(outline.long || findAsked) && (
        <div className="body-bar" hidden={asText !== undefined}>
          <FindBox
            locator={{ ...source, at: outline.at }}
            asText={false}
            sought={sought}
            autoFocus={findAsked}
            onSeek={setSought}
            onFind={({ trail }) => void follow(trail).then(choose)}
          />
        </div>
      )}
      {!asText && (
        <Hits value={sought ? hitsPattern([sought]) : filterHits}>
          <div className="mono">
            {flows ? (
              <FlowingRows {...rows} />
            ) : (
              <VirtualRows {...rows} onWindowChange={(first, visible) => setShown({ first, visible })} />
            )}
          </div>
        </Hits>
      )}
    </div>
  );
}

/** JSON exactly as sent: digits, key order and duplicate keys. Large values are fetched as they come into view. */
export function JsonTree({ source, outline }: Props): ReactNode {
  if (outline.count === 0) return <div className="mono dim">{outline.type === 'array' ? '[]' : '{}'}</div>;
  return (
    <FromCapture id={source.captureId}>
      <Tree key={[source.captureId, source.entry, ...outline.at].join()} source={source} outline={outline} />
    </FromCapture>
  );
}
