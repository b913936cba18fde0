import type { ReactNode } from 'react';
import { SafeText } from './SafeText.tsx';

interface Props {
  name: string;
  title?: string;
  current?: boolean;
  onClick: () => void;
  /** Stands before the name, and the children after it. */
  dot?: ReactNode;
  children?: ReactNode;
}

/** A row of the sidebar that shows something when it is pressed. */
export function SideItem({ name, title, current, onClick, dot, children }: Props): ReactNode {
  return (
    <button type="button" className="side-item" title={title} aria-current={current} onClick={onClick}>
      {dot}
      <span className="clipped grow">
        <SafeText text={name} />
      </span>
      {children}
    </button>
  );
}
