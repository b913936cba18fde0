// The files that a script imports from its own folder, for when the folder itself cannot be shown.
import { dirname, extname, join } from 'node:path';
import { isFile, realPath, textOf } from './paths.ts';

const MOST_NEIGHBOURS = 100;
const JAVASCRIPT = ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts'];
const JAVASCRIPT_IMPORT = /\b(?:from|import|require)\s{0,9}\(?\s{0,9}["']\.\/(\w[\w.-]*?)(?:\.[cm]?[jt]s)?["']/g;
const PYTHON_IMPORT = /^[ \t]*(?:from (\w+) import |import ([\w, ]+))/gm;

/** The script chooses these names, so they can lead only to code that lies right beside it. */
function importedBy(script: string): string[] {
  const text = textOf(script) ?? '';
  if (extname(script) === '.py')
    return [...text.matchAll(PYTHON_IMPORT)]
      .flatMap(([, from, modules = '']) => from ?? modules.split(','))
      .map((module) => `${module.trim().split(' ')[0]}.py`);
  if (!JAVASCRIPT.includes(extname(script))) return [];
  return [...text.matchAll(JAVASCRIPT_IMPORT)].flatMap(([, name]) => JAVASCRIPT.map((ending) => name + ending));
}

export function withNeighbours(script: string): string[] {
  const found = new Set([script]);
  for (const file of found)
    for (const path of importedBy(file).map((name) => join(dirname(script), name)))
      if (found.size <= MOST_NEIGHBOURS && isFile(path) && realPath(path) === path) found.add(path);
  return [...found];
}
