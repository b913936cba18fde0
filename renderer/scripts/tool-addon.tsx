import { jsonObject } from '../../shared/json.ts';
import type { ToolAddon } from '../tools/addon.ts';
import { argumentsOf } from '../tools/tools-store.ts';
import { SaveCallButton } from './SaveCall.tsx';

export const addon: ToolAddon = {
  Action: ({ tool }) => (
    <SaveCallButton
      serverId={tool.serverId}
      method="tools/call"
      params={() => {
        const json = argumentsOf(tool);
        return (
          json &&
          jsonObject([
            ['name', JSON.stringify(tool.name)],
            ['arguments', json],
          ])
        );
      }}
    />
  ),
};
