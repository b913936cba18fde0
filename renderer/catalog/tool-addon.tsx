import type { ToolAddon } from '../tools/addon.ts';
import { Icon } from './Icon.tsx';
import { ListNotes } from './ListNotes.tsx';

export const addon: ToolAddon = {
  AboveList: ({ server }) => <ListNotes server={server} kind="tools" />,
  RowIcon: ({ serverId, tool }) =>
    tool.icon && <Icon key={tool.name} serverId={serverId} kind="tools" name={tool.name} />,
};
