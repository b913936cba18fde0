import type { ServerState } from '../../shared/servers.ts';
import type { ToolAddon } from '../tools/addon.ts';
import type { Contribution, ServerTab } from '../workbench/contribution.ts';

export const CONTRIBUTIONS = Object.values(
  import.meta.glob<Contribution>('../*/contribution.tsx', { eager: true, import: 'contribution' }),
);

export const TOOL_ADDONS = Object.values(
  import.meta.glob<ToolAddon>('../*/tool-addon.tsx', { eager: true, import: 'addon' }),
);

const TABS = CONTRIBUTIONS.flatMap(({ tabs }) => tabs ?? []).toSorted((a, b) => a.rank - b.rank);

export function tabsOf(server: ServerState): ServerTab[] {
  return TABS.filter(({ appliesTo }) => appliesTo?.(server) ?? true);
}
