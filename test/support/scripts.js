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
