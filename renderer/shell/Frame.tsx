import { Menu } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Split } from '../ui/panes.tsx';
import { useApp } from '../workbench/app-store.ts';
import { Sidebar } from './Sidebar.tsx';

/** The sidebar stands beside the content or, in a narrow or zoomed window, behind a button. */
export function Frame({ children }: { children: ReactNode }): ReactNode {
  const viewing = useApp((app) => app.viewing);
  // Choosing something to view folds it again.
  const [openedOver, setOpenedOver] = useState<{ viewing: unknown }>();
  const open = openedOver !== undefined && openedOver.viewing === viewing;
  return (
    <>
      <button
        type="button"
        className="sidebar-toggle"
        aria-expanded={open}
        onClick={() => setOpenedOver(open ? undefined : { viewing })}
      >
        <Menu size={14} /> Servers and captures
      </button>
      <Split name="window" sizes={[216, undefined]}>
        <Sidebar />
        {children}
      </Split>
    </>
  );
}
