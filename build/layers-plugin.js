// The oxlint rule that refuses an import against the table in layers.js.
import { isBuiltin } from 'node:module';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { COMMON, TIERS } from './layers.js';

/** @typedef {{ path: string, side?: string, depth: number }} Layer */
/** @typedef {{ type: string, [field: string]: any }} SyntaxNode */

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** @type {Layer[]} The longest paths come first, so that a listed subfolder is found before its parent. */
const LAYERS = [
  ...Object.entries(TIERS).flatMap(([side, tiers]) =>
    tiers.flatMap((tier, depth) => tier.split(' ').map((name) => ({ path: `${side}/${name}`, side, depth }))),
  ),
  ...COMMON.map((path) => ({ path, depth: Infinity })),
].toSorted((a, b) => b.path.length - a.path.length);

/** @param {string} file */
function inProject(file) {
  return relative(ROOT, file).replaceAll(sep, '/');
}

/** @param {string} path */
function layerOf(path) {
  return LAYERS.find((layer) => `${path}/`.startsWith(`${layer.path}/`));
}

/** @param {string} path */
function unlisted(path) {
  return `${path} is in no layer. Add its folder to build/layers.js.`;
}

/** @param {Layer} from @param {string} name */
function packageFault(from, name) {
  if (name.split('/')[0] === 'electron' && from.path !== 'electron/app')
    return 'Only electron/app may import Electron.';
  if (isBuiltin(name) && from.side !== 'electron') return `${from.path} must run without Node.`;
  return undefined;
}

/** @param {Layer} from @param {string} path */
function fileFault(from, path) {
  const to = layerOf(path);
  if (!to) return unlisted(path);
  if (to === from || !to.side || (to.side === from.side && to.depth > from.depth)) return undefined;
  return `${from.path} may not import ${to.path}, which is not below it in build/layers.js. Move what both need down.`;
}

/**
 * Why `file` may not import `specifier`, if it may not.
 * @param {string} file @param {unknown} specifier
 */
function importFault(file, specifier) {
  const from = layerOf(inProject(file));
  if (!from) return unlisted(inProject(file));
  if (typeof specifier !== 'string')
    return 'Name what is imported in a plain string, so that its layer can be checked.';
  if (!/^[./]/.test(specifier)) return packageFault(from, specifier);
  const path = specifier.replace(/\?.*/, '');
  return fileFault(from, inProject(path.startsWith('/') ? path : join(dirname(file), path)));
}

export default {
  meta: { name: 'porthole' },
  rules: {
    layers: {
      /** @param {{ filename: string, report: (fault: { node: SyntaxNode, message: string }) => void }} context */
      create(context) {
        /** @param {SyntaxNode} node */
        function check(node) {
          const message = importFault(context.filename, node.value);
          if (message) context.report({ node, message });
        }
        /** @param {SyntaxNode} node */
        const checkSource = ({ source }) => source && check(source);
        return {
          ImportDeclaration: checkSource,
          ImportExpression: checkSource,
          ExportAllDeclaration: checkSource,
          ExportNamedDeclaration: checkSource,
          TSImportType: checkSource,
          /** @param {SyntaxNode} node */
          'CallExpression[callee.name="require"]': (node) => check(node.arguments[0]),
          /** A pattern can match any feature, so it is for the shell alone. @param {SyntaxNode} node */
          'CallExpression[callee.object.type="MetaProperty"][callee.property.name="glob"]'(node) {
            if (layerOf(inProject(context.filename))?.path !== 'renderer/shell')
              context.report({ node, message: 'Only renderer/shell may import by a pattern.' });
          },
        };
      },
    },
  },
};
