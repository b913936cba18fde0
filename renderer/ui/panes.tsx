import { Maximize2, Minimize2 } from 'lucide-react';
import { Children, Fragment, type ReactNode, useEffect } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { create } from 'zustand';
import { IconButton } from './IconButton.tsx';

export const usePanes = create<{ filling?: string }>(() => ({}));

export function toggleFill(name: string): void {
  usePanes.setState(({ filling }) => ({ filling: filling === name ? undefined : name }));
}

interface SplitProps {
  /** Sizes are remembered under this name. */
  name: string;
  vertical?: boolean;
  /** One for each child. A number is pixels, and stays so as the window grows; undefined shares what is left. */
  sizes: (number | `${number}%` | undefined)[];
  children: ReactNode;
}

export function Split({ name, vertical, sizes, children }: SplitProps): ReactNode {
  const panels = Children.toArray(children).map((child, index) => ({
    child,
    id: `${name}-${index}`,
    size: sizes[index],
  }));
  const remembered = useDefaultLayout({
    id: name,
    panelIds: panels.map(({ id }) => id),
    storage: localStorage,
    onlySaveAfterUserInteractions: true,
  });
  return (
    <Group
      className="grow"
      orientation={vertical ? 'vertical' : 'horizontal'}
      defaultLayout={remembered.defaultLayout}
      onLayoutChanged={remembered.onLayoutChanged}
    >
      {panels.map(({ child, id, size }, index) => (
        <Fragment key={id}>
          {index > 0 && <Separator className="divider" aria-label="Resize panes" />}
          <Panel
            id={id}
            defaultSize={size}
            minSize={120}
            groupResizeBehavior={typeof size === 'number' ? 'preserve-pixel-size' : undefined}
          >
            {child}
          </Panel>
        </Fragment>
      ))}
    </Group>
  );
}

export function Pane({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const filling = usePanes((panes) => panes.filling === name);
  useEffect(
    () =>
      filling
        ? () => usePanes.setState((panes) => (panes.filling === name ? { filling: undefined } : panes))
        : undefined,
    [filling, name],
  );
  return (
    <section className={`pane column${filling ? ' filling' : ''}`} aria-label={name} data-pane={name}>
      {children}
    </section>
  );
}

export function FillButton({ pane }: { pane: string }): ReactNode {
  const filling = usePanes((panes) => panes.filling === pane);
  const label = filling ? 'Restore the layout' : 'Fill the window';
  return (
    <IconButton
      label={label}
      Icon={filling ? Minimize2 : Maximize2}
      title={filling ? `${label} (Esc)` : label}
      onClick={() => toggleFill(pane)}
    />
  );
}
