import { Check, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface Props extends Omit<ComponentProps<'button'>, 'type' | 'className' | 'children' | 'aria-label'> {
  /** Its name for a screen reader, and its tooltip unless there is a `title`. */
  label: string;
  Icon: LucideIcon;
  size?: number;
  /** Shows a tick in place of the icon. */
  done?: boolean;
}

export function IconButton({ label, Icon, size = 13, done, ...button }: Props): ReactNode {
  return (
    <button type="button" className="icon" aria-label={label} title={label} {...button}>
      {done ? <Check size={size} className="ok" /> : <Icon size={size} />}
    </button>
  );
}
