import { packageScript } from './paths.js';
import { scratchFolder, writeFile } from './scratch.js';

export const HEAD = 'porthole: script\nformat: 1\n';

export const serverOf = (name, ...args) =>
  `    command: ${JSON.stringify(process.execPath)}\n    args: ${JSON.stringify([packageScript(name), ...args])}\n`;

/** `steps` and `server` are YAML. */
export function scriptFile(steps, { server = '    demo: stdio\n', more = '', folder = scratchFolder() } = {}) {
  return writeFile(
    folder,
    'show.porthole.yaml',
    `${HEAD}title: The show\n${more}servers:\n  main:\n${server}steps:${steps}\n`,
  );
}

/** Answers the system's next file dialogs with `path`. */
export const answerDialogs = ({ app }, path) =>
  app.evaluate(({ dialog }, chosen) => {
    dialog.showOpenDialog = async () => ({ filePaths: [chosen] });
    dialog.showSaveDialog = async () => ({ filePath: chosen });
  }, path);

export async function openScript(ui, path) {
  await answerDialogs(ui, path);
  await ui.press('Open a script');
}
