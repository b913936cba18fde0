import { type AriaAttributes, type ReactNode, useEffect, useId, useLayoutEffect, useRef, useState } from 'react';
import { indexForKey } from '../ui/list-geometry.ts';
import { VirtualList } from '../ui/VirtualList.tsx';

const ROW_HEIGHT = 19;
const ROWS_IN_A_PAGE = 10;
/** Room is left for a caption and the search box, but not for whole parts that come before. */
const MOST_ABOVE = 70;
const PANE_PADDING = 15;
const LABEL = 'JSON';

export interface TreeRowsProps {
  count: number;
  selected: number | undefined;
  revealed: { index: number } | undefined;
  describeRow: (row: number) => AriaAttributes;
  renderRow: (row: number) => ReactNode;
  onSelect: (row: number) => void;
}

/** Every row is drawn, and long strings wrap. */
export function FlowingRows({ count, selected, revealed, describeRow, renderRow, onSelect }: TreeRowsProps): ReactNode {
  const id = useId();
  const show = (row: number): void => document.getElementById(`${id}-${row}`)?.scrollIntoView({ block: 'nearest' });
  useEffect(
    () => revealed && document.getElementById(`${id}-${revealed.index}`)?.scrollIntoView({ block: 'nearest' }),
    [id, revealed],
  );
  return (
    <div
      role="tree"
      aria-label={LABEL}
      aria-activedescendant={selected === undefined ? undefined : `${id}-${selected}`}
      tabIndex={0}
      onKeyDown={(event) => {
        const row = indexForKey(event.key, selected ?? -1, ROWS_IN_A_PAGE, count);
        if (row === undefined) return;
        event.preventDefault();
        onSelect(row);
        show(row);
      }}
    >
      {Array.from({ length: count }, (_, row) => (
        <div
          key={row}
          id={`${id}-${row}`}
          role="treeitem"
          aria-selected={row === selected}
          {...describeRow(row)}
          onPointerDown={() => onSelect(row)}
        >
          {renderRow(row)}
        </div>
      ))}
    </div>
  );
}

/** Only the rows in view are drawn, in a box as tall as the pane around it. */
export function VirtualRows(
  props: TreeRowsProps & { onWindowChange: (first: number, visible: number) => void },
): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState<number>();
  useLayoutEffect(() => {
    const element = box.current;
    const pane = element?.closest('.scrolls');
    if (!element || !pane) return undefined;
    const fit = (): void => {
      const above = element.getBoundingClientRect().top - pane.getBoundingClientRect().top + pane.scrollTop;
      const room = pane.clientHeight - Math.min(above, MOST_ABOVE) - PANE_PADDING;
      setHeight(Math.min(innerHeight, Math.max(4 * ROW_HEIGHT, room)));
    };
    const observer = new ResizeObserver(fit);
    fit();
    observer.observe(pane);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box} className="column" style={{ height: height ?? '50vh' }}>
      <VirtualList label={LABEL} rowHeight={ROW_HEIGHT} {...props} />
    </div>
  );
}
