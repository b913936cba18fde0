// Who may import whom. `layers-plugin.js` makes the linter apply this.
//
// Each line is a tier, from the top down. A folder may import itself and the tiers below it: not its neighbours on
// the line, and nothing above. A subfolder counts as its parent unless it is listed. A folder that is not listed can
// import nothing, and nothing can import it.
export const TIERS = {
  electron: [
    'app',
    'cli demo',
    'sharing',
    'mcp-apps',
    'hosts scripts',
    'audit fuzz',
    'checks',
    'replay reports tap',
    'workspace',
    'trials',
    'models reload',
    'connections',
    'debugging sandbox',
    'capture',
    'protocol',
    'hosts/configs transports',
    'process storage',
    'environment',
    'secrets',
    'base',
  ],
  renderer: [
    'main.tsx shared-page',
    'shell',
    'appearance capabilities chat welcome',
    'audit catalog fuzz hosts',
    'connection runs scripts server undo',
    'reload',
    'authorization checks environment mcp-apps questions',
    'tools traffic',
    'content options',
    'body debugging forms',
    'workbench',
    'ui',
    'bridge.ts',
  ],
};

/** Below every tier of both processes. */
export const COMMON = ['shared', 'package.json'];
