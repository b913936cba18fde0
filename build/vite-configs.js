import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { root } from './project.js';

/** On a slow machine, the bundler would print its own timings into the output of `npm start`. */
const CHECKS = { bundlerTimings: false };

const dist = join(root, 'dist');

/**
 * Everything is bundled, as CommonJS, because that is what Node and Electron load fastest.
 * @param {Record<string, string>} entries @returns {import('vite').InlineConfig}
 */
function nodeBundle(entries) {
  return {
    root,
    configFile: false,
    logLevel: 'warn',
    ssr: { noExternal: true, external: ['electron'] },
    build: {
      ssr: true,
      target: 'node20',
      outDir: dist,
      emptyOutDir: false,
      rolldownOptions: {
        input: Object.fromEntries(Object.entries(entries).map(([name, path]) => [name, join(root, 'electron', path)])),
        external: ['electron'],
        checks: CHECKS,
        output: {
          format: 'cjs',
          entryFileNames: '[name].cjs',
          chunkFileNames: 'chunks/[name]-[hash].cjs',
          comments: { jsdoc: false },
        },
      },
    },
  };
}

// Each electron/**/NAME-worker.ts is started by its path, dist/NAME-worker.cjs.
const workers = readdirSync(join(root, 'electron'), { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('-worker.ts'))
  .map((path) => [basename(path, '.ts'), path]);

export const engine = [
  nodeBundle({ main: 'app/main.ts', ...Object.fromEntries(workers) }),
  nodeBundle({ porthole: 'cli/main.ts' }),
  nodeBundle({ 'demo-server': 'demo/main.ts' }),
  // A sandboxed preload cannot load other files, so it shares no chunk.
  nodeBundle({ preload: 'app/preload.ts' }),
  // Copied out for traced servers to load, so it too stands alone.
  nodeBundle({ 'node-hook': 'audit/hooks/node-hook.ts' }),
];

/** @type {import('vite').InlineConfig} */
const renderer = {
  root: join(root, 'renderer'),
  configFile: false,
  logLevel: 'warn',
  mode: 'production',
  build: {
    target: 'chrome140',
    outDir: join(dist, 'renderer'),
    emptyOutDir: false,
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    // "use client" in libraries means nothing without server rendering.
    rolldownOptions: {
      checks: CHECKS,
      onLog: (level, log, report) => (log.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : report(level, log)),
    },
  },
};

/**
 * Each file is a request to the main process, so all that a page starts with is one chunk.
 * @param {string} page @returns {import('vite').InlineConfig}
 */
function windowPage(page) {
  const rolldownOptions = {
    ...renderer.build?.rolldownOptions,
    input: join(root, 'renderer', `${page}.html`),
    output: { codeSplitting: { groups: [{ name: page, tags: /** @type {['$initial']} */ (['$initial']) }] } },
  };
  return { ...renderer, build: { ...renderer.build, rolldownOptions } };
}

/**
 * One script and one style sheet, which an export copies into its page. Any recent browser has to run them.
 * @type {import('vite').InlineConfig}
 */
const sharedPage = {
  ...renderer,
  publicDir: false,
  build: {
    ...renderer.build,
    target: ['chrome126', 'firefox128', 'safari18'],
    outDir: join(dist, 'shared-page'),
    assetsInlineLimit: Infinity,
    cssCodeSplit: false,
    rolldownOptions: {
      ...renderer.build?.rolldownOptions,
      // Only Vite's loader of chunks reads it, and there are none.
      transform: { define: { 'import.meta': '{}' } },
      input: join(root, 'renderer', 'shared-page', 'main.tsx'),
      output: { format: 'iife', entryFileNames: 'page.js', assetFileNames: 'page[extname]' },
    },
  },
};

export const pages = [
  windowPage('index'),
  { ...windowPage('notes'), publicDir: /** @type {const} */ (false) },
  sharedPage,
];
