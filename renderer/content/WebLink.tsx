import type { ReactNode } from 'react';
import { act } from '../shell/app-store.ts';

function isWebAddress(url: string): boolean {
  return ['http:', 'https:'].includes(URL.parse(url)?.protocol ?? '');
}

/** Opens in the system's browser. The host stands beside it, since a link's words can say anything. */
export function WebLink({ url, children }: { url: string; children: ReactNode }): ReactNode {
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
      {children !== url && <span className="dim small">{` (${host})`}</span>}
    </>
  );
}
