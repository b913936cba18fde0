// Which capability each method depends on.
import { isRecord } from '../../shared/json.ts';

const SERVER_NEEDS = new Map(
  Object.entries({
    'notifications/message': 'logging',
    'notifications/tools/list_changed': 'tools.listChanged',
    'notifications/prompts/list_changed': 'prompts.listChanged',
    'notifications/resources/list_changed': 'resources.listChanged',
    'notifications/resources/updated': 'resources.subscribe',
    'tools/list': 'tools',
    'tools/call': 'tools',
    'prompts/list': 'prompts',
    'prompts/get': 'prompts',
    'resources/list': 'resources',
    'resources/read': 'resources',
    'resources/subscribe': 'resources.subscribe',
    'logging/setLevel': 'logging',
    'completion/complete': 'completions',
  }),
);
const CLIENT_NEEDS = new Map([
  ['sampling/createMessage', 'sampling'],
  ['elicitation/create', 'elicitation'],
  ['roots/list', 'roots'],
]);
/** It has completions, but no capability for them. */
const FIRST_REVISION = '2024-11-05';

function has(capabilities: unknown, path: string): boolean {
  return Boolean(path.split('.').reduce((value, key) => isRecord(value) && value[key], capabilities));
}

/** The server's capability that a method belongs to, where there is one and the capabilities are known. */
export function serverNeed(
  capabilities: unknown,
  method: string,
  revision: string | undefined,
): { name: string; declared: boolean } | undefined {
  const name = isRecord(capabilities) ? SERVER_NEEDS.get(method) : undefined;
  if (!name || (name === 'completions' && revision === FIRST_REVISION)) return undefined;
  return { name, declared: has(capabilities, name) };
}

/** What the client would have had to declare for a server to ask this of it. */
export function missingFromClient(capabilities: unknown, method: string, params: unknown): string | undefined {
  const name = isRecord(capabilities) ? CLIENT_NEEDS.get(method) : undefined;
  if (!name) return undefined;
  const { mode, tools } = isRecord(params) ? params : {};
  const part = name === 'elicitation' && mode === 'url' ? '.url' : name === 'sampling' && tools ? '.tools' : '';
  return [name, name + part].find((path) => !has(capabilities, path));
}
