// What a feature adds to the window. Each folder that has something exports it from contribution.tsx.
import type { ComponentType } from 'react';
import type { ServerState } from '../../shared/servers.ts';

export interface Command {
  title: string;
  group: string;
  /** The key that runs it, together with Ctrl or ⌘ unless it is `bare`. */
  key?: string;
  bare?: boolean;
  run: () => unknown;
}

export type ServerComponent = ComponentType<{ server: ServerState }>;

export interface ServerTab {
  id: string;
  label: string;
  /** Tabs stand in this order. */
  rank: number;
  appliesTo?: (server: ServerState) => boolean;
  /** A count, shown after the label. */
  Badge?: ServerComponent;
  View: ServerComponent;
  /** It needs the room, so Traffic is a bar until the user opens it. */
  foldsTraffic?: boolean;
}

export interface Contribution {
  tabs?: ServerTab[];
  /** For the palette and the keyboard. `server` is the one in view. */
  commands?: (server: ServerState | undefined) => Command[];
  /** Things to go to, for the palette only. */
  places?: (server: ServerState | undefined) => Command[];
  /** Shown above a server's tab. */
  ServerBanner?: ServerComponent;
  /** Ends a server's row in the sidebar. */
  ServerMark?: ServerComponent;
  /** Stands beside the sidebar's heading for servers. */
  ServersAction?: ComponentType;
  /** A `Section` lists things, and shows nothing while there are none. A `Link` is always there, at the foot. */
  sidebar?: { rank: number; Section?: ComponentType; Link?: ComponentType };
  /** Views that take a server's place, by the kind given to `show`. */
  pages?: Record<string, ComponentType<{ id: string }>>;
  /** Opens a file that is dropped on the window, if its name matches. */
  dropped?: { name: RegExp; open: (path: string) => unknown };
  /** Always mounted, for dialogs and full-screen views. */
  Overlay?: ComponentType;
}
