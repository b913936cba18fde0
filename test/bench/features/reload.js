import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { serverScript } from '../../support/paths.js';
import { timed, withWindow } from '../measure.js';

const RESULT = '[data-pane=Result]';

const source = (answer, more) => `import { kit, serve } from '${pathToFileURL(serverScript('raw-stdio.js'))}';
${more}
serve({
  'tools/list': ({ id }) => kit.reply(id, { tools: [{ name: 'look', inputSchema: {}, annotations: { readOnlyHint: true } }] }),
  'tools/call': ({ id }) => kit.reply(id, kit.text('${answer}')),
});`;

/** From starting the server to its first answer, with no Porthole between. */
async function ownStart(script) {
  let child;
  const ms = await timed(() => {
    child = spawn(process.execPath, [script]);
    child.stdin.write('{"id":1,"method":"initialize"}\n');
    return once(child.stdout, 'data');
  });
  child.kill();
  return ms;
}

/** `ms` is from the save to the new result on screen, and `added` is what the server's own start does not account for. */
const reload = (more) => () => {
  const save = (home, answer) => writeFileSync(join(home, 'notes', 'server.mjs'), source(answer, more));
  const prepare = (home) => {
    mkdirSync(join(home, 'notes'));
    save(home, 'before');
  };
  return withWindow(
    [],
    async (ui) => {
      const script = join(ui.home, 'notes', 'server.mjs');
      await ui.page.getByLabel('Command line or URL').fill(`node ${script}`);
      await ui.button('Connect').click();
      await ui.page.getByRole('switch').click();
      await ui.press('Run', RESULT, 'before');
      await sleep(1000);
      const start = await ownStart(script);
      const ms = await timed(() => ui.measure(() => save(ui.home, 'afterwards'), `${RESULT} ins`, 'afterwards'));
      return { ms, start, added: ms - start };
    },
    { prepare },
  );
};

export const CASES = {
  reload: reload(''),
  'reload-slow-exit': reload('setInterval(() => {}, 1000);'),
};
