import type { ReactNode } from 'react';
import { act } from '../workbench/app-store.ts';

function isWebAddress(url: string): boolean {
  return ['http:', 'https:'].includes(URL.parse(url)?.protocol ?? '');
}

/** Opens in the system's browser. A link's words can say anything, so unless they spell the address, its host follows. */
export function WebLink({ url, spelt, children }: { url: string; spelt?: boolean; children: ReactNode }): ReactNode {
  if (!isWebAddress(url)) return <span title={url}>{children}</span>;
  const { href, host } = new URL(url);
  return (
    <>
      <a
        href={href}
        title={href}
        draggable={false}
        onClick={(event) => {
          event.preventDefault();
          void act('openLink', { url: href });
        }}
      >
        {children}
      </a>
      {!spelt && <span className="dim small">{` (${host})`}</span>}
    </>
  );
}
