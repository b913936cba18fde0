import { jsonObject } from '../../shared/json.ts';
import type { ToolAddon } from '../tools/addon.ts';
import { callInputOf } from '../tools/tools-store.ts';
import { SaveCallButton } from './SaveCall.tsx';

export const addon: ToolAddon = {
  Action: ({ tool }) => (
    <SaveCallButton
      serverId={tool.serverId}
      method="tools/call"
      params={() => {
        const input = callInputOf(tool);
        return (
          input &&
          jsonObject([
            ['name', JSON.stringify(tool.name)],
            ['arguments', input.toolArguments],
            ...(input.meta ? [['_meta', input.meta] as const] : []),
          ])
        );
      }}
    />
  ),
};
