import {
  type AriaAttributes,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { indexForKey, listGeometry, offsetShowing } from './list-geometry.ts';

const ROW_HEIGHT = 24;

interface Props {
  label: string;
  count: number;
  rowHeight?: number;
  renderRow: (index: number) => ReactNode;
  /** Makes it a tree, and gives each row's place in it. */
  describeRow?: (index: number) => AriaAttributes;
  selected: number | undefined;
  onSelect: (index: number) => void;
  /** Each new value brings that row into view. */
  revealed?: { index: number };
  /** Tells the selected item from others. It then keeps its place on screen when rows come or go above it. */
  selectedKey?: number;
  /** Keeps the last row in view. */
  following?: boolean;
  onFollowingChange?: (following: boolean) => void;
  onWindowChange?: (first: number, visible: number) => void;
}

export function VirtualList({
  label,
  count,
  rowHeight = ROW_HEIGHT,
  renderRow,
  describeRow,
  selected,
  onSelect,
  revealed,
  selectedKey,
  following,
  onFollowingChange,
  onWindowChange,
}: Props): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const placedAt = useRef(0);
  const [viewport, setViewport] = useState(0);
  const [chosenOffset, setChosenOffset] = useState(0);
  const { spacer, farthest, scale } = listGeometry(count, rowHeight, viewport);
  const offset = following ? farthest : Math.min(chosenOffset, farthest);
  if (following && chosenOffset !== offset) setChosenOffset(offset);
  const [anchor, setAnchor] = useState({ selectedKey, selected });
  if (anchor.selectedKey !== selectedKey || anchor.selected !== selected) {
    setAnchor({ selectedKey, selected });
    const top = (anchor.selected ?? -Infinity) * rowHeight - chosenOffset;
    const moved = selectedKey !== undefined && selectedKey === anchor.selectedKey && selected !== undefined;
    if (moved && !following && top > -rowHeight && top < viewport)
      setChosenOffset(Math.max(0, selected * rowHeight - top));
  }
  const [lastRevealed, setLastRevealed] = useState<Props['revealed']>();
  if (revealed && revealed !== lastRevealed && revealed.index < count && viewport > 0) {
    setLastRevealed(revealed);
    setChosenOffset(offsetShowing(revealed.index, offset, rowHeight, viewport));
  }
  const first = Math.floor(offset / rowHeight);
  const visible = Math.ceil(viewport / rowHeight) + 1;

  function moveTo(target: number): void {
    setChosenOffset(Math.max(0, Math.min(target, farthest)));
    onFollowingChange?.(target >= farthest - scale);
  }

  function onScroll({ scrollTop, clientHeight }: HTMLElement): void {
    // The browser scrolls a list that has grown taller, before its new height is reported. That is not the user's doing.
    if (clientHeight === viewport && Math.abs(scrollTop - placedAt.current) >= 1) moveTo(scrollTop * scale);
  }

  function select(index: number): void {
    setChosenOffset(offsetShowing(index, offset, rowHeight, viewport));
    onSelect(index);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const target = indexForKey(event.key, selected ?? first - 1, Math.max(1, visible - 2), count);
    if (target === undefined) return;
    event.preventDefault();
    select(target);
  }

  // A scaled scrollbar would make one notch skip many rows, and a flood would fight the browser's own scrolling.
  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (event.ctrlKey || (scale === 1 && !following)) return;
    event.preventDefault();
    moveTo(offset + event.deltaY);
  });
  const reportWindow = useEffectEvent((start: number, size: number) => onWindowChange?.(start, size));

  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setViewport(element.clientHeight));
    const listener = (event: WheelEvent): void => onWheel(event);
    setViewport(element.clientHeight);
    observer.observe(element);
    element.addEventListener('wheel', listener, { passive: false });
    return () => {
      observer.disconnect();
      element.removeEventListener('wheel', listener);
    };
  }, []);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    if (Math.abs(element.scrollTop - offset / scale) >= 1) element.scrollTop = offset / scale;
    placedAt.current = element.scrollTop;
  }, [offset, scale, spacer, viewport]);
  useEffect(() => reportWindow(first, visible), [first, visible]);

  const indexes = Array.from({ length: Math.max(0, Math.min(visible, count - first)) }, (_, slot) => first + slot);
  return (
    <div
      ref={scroller}
      className="list"
      role={describeRow ? 'tree' : 'listbox'}
      aria-label={label}
      aria-activedescendant={selected !== undefined && indexes.includes(selected) ? `${id}-${selected}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => onScroll(currentTarget)}
    >
      <div style={{ height: spacer }}>
        <div className="list-window" style={{ height: Math.min(viewport, spacer) }}>
          {indexes.map((index) => (
            <div
              key={index - first}
              id={`${id}-${index}`}
              className="list-row"
              role={describeRow ? 'treeitem' : 'option'}
              aria-selected={index === selected}
              aria-posinset={index + 1}
              aria-setsize={count}
              {...describeRow?.(index)}
              style={{ top: index * rowHeight - offset, height: rowHeight }}
              onPointerDown={() => select(index)}
            >
              {renderRow(index)}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
