import { serverScript } from './paths.js';
import { commandOf, nodeServer } from './servers.js';
import { expectSoon, openApp } from './window.js';

/** The app, connected to test/servers/schemas.js. */
export async function openSchemas(options) {
  const ui = await openApp(['open', ...commandOf(nodeServer(serverScript('schemas.js')))], options);
  return {
    ...ui,
    sendAs: (name, how) => ui.field(`How to send ${name}`).selectOption({ label: how }),
    async expectToSend(json, button = 'Run') {
      await ui.press(button);
      await expectSoon(ui.result).toContainText(`sent ${json}.`);
    },
    answer: (result, tool = 'answer') => ui.run(tool, { result: JSON.stringify(result) }),
    saveTo: (filePath) =>
      ui.app.evaluate(({ dialog }, path) => {
        dialog.showSaveDialog = async (_, { defaultPath }) => ((globalThis.offered = defaultPath), { filePath: path });
      }, filePath),
  };
}
