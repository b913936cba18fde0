import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { announce, cli, root } from './project.js';
import { engine, pages } from './vite-configs.js';

const stampFile = join(root, 'dist', '.sources');

function stampOfSources() {
  const folders = ['build', 'electron', 'renderer', 'shared'];
  const files = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  const states = [...files, 'package.json', 'package-lock.json']
    .toSorted()
    .map((file) => `${file} ${statSync(join(root, file)).mtimeMs}`);
  return createHash('sha256').update(states.join('\n')).digest('hex');
}

export async function bundle() {
  announce('building');
  const stamp = stampOfSources();
  // Vite sets NODE_ENV, which must not reach the app or the tests that start after it.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  await Promise.all([...engine, ...pages].map((config) => build(config)));
  if (NODE_ENV === undefined) delete process.env.NODE_ENV;
  else process.env.NODE_ENV = NODE_ENV;
  chmodSync(cli, 0o755);
  writeFileSync(stampFile, stamp);
}

export async function ensureBundle() {
  if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stampOfSources()) await bundle();
}
