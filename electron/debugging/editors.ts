// Opens a file through an editor's own link. No program is started with the path, so it can neither run nor be a flag.
import { pathToFileURL } from 'node:url';

/** The scheme of each editor's links, and the command that VISUAL or EDITOR would name it by. */
const EDITORS = [
  ['vscode', 'code'],
  ['cursor', 'cursor'],
  ['windsurf', 'windsurf'],
  ['vscode-insiders', 'code-insiders'],
  ['vscodium', 'codium'],
  ['zed', 'zed'],
  ['idea', 'idea'],
  ['pycharm', 'pycharm'],
  ['webstorm', 'webstorm'],
] as const;
const JETBRAINS = new Set(['idea', 'pycharm', 'webstorm']);

/** A link for each editor, that of the `preferred` command first. */
export function editorLinks(path: string, line: number, column = 1, preferred = ''): string[] {
  const words = preferred.split(/[\s\\/."]/);
  return EDITORS.toSorted((a, b) => Number(words.includes(b[1])) - Number(words.includes(a[1]))).map(([scheme]) =>
    JETBRAINS.has(scheme)
      ? `${scheme}://open?file=${encodeURIComponent(path)}&line=${line}`
      : `${scheme}://file${pathToFileURL(path).pathname}:${line}:${column}`,
  );
}
