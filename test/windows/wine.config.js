// The usual configuration, for a test runner that itself runs under Wine.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import usual from '../../vitest.config.js';

// The WebAssembly build of the compiler cannot follow a relative import from a path with a drive letter.
const relativeImports = {
  name: 'relative-imports',
  enforce: 'pre',
  resolveId(id, importer) {
    const path = importer && id.startsWith('.') && resolve(dirname(importer), id);
    return path && existsSync(path) ? path.replaceAll('\\', '/') : undefined;
  },
};

export default { plugins: [relativeImports], test: { ...usual.test, maxWorkers: 1 } };
