// Usage: npm run package -- [--installers] [--out FOLDER]
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureBundle } from '../bundle.js';
import { ensureDependencies } from '../dependencies.js';
import { electronFolder, ensureElectron } from '../electron-runtime.js';
import { settingsFor } from '../package/settings.js';
import { announce, root } from '../project.js';

const { values } = parseArgs({ options: { installers: { type: 'boolean' }, out: { type: 'string' } } });
const output = values.out ? resolve(values.out) : join(root, 'release');
ensureDependencies();
const electronVersion = ensureElectron();
await ensureBundle();

// Everything is bundled, so the app is staged without the project's dependencies.
const staged = mkdtempSync(join(tmpdir(), 'porthole-package-'));
try {
  const { name, productName, version, description, license, main } = JSON.parse(
    readFileSync(join(root, 'package.json'), 'utf8'),
  );
  // A Debian package must name a home page, and only the workflow knows the repository's.
  const homepage = process.env.PORTHOLE_HOMEPAGE;
  writeFileSync(
    join(staged, 'package.json'),
    JSON.stringify({
      name,
      productName,
      version,
      description,
      license,
      main,
      homepage,
      author: 'The Porthole maintainers',
    }),
  );
  for (const part of ['dist', 'LICENSE']) cpSync(join(root, part), join(staged, part), { recursive: true });
  const { build } = await import('electron-builder');
  await build({
    projectDir: staged,
    dir: !values.installers,
    publish: 'never',
    config: {
      ...settingsFor(process.platform),
      electronVersion,
      electronDist: electronFolder,
      directories: { output },
    },
  });
  announce(`the app is in ${output}`);
} finally {
  rmSync(staged, { recursive: true, force: true });
}
