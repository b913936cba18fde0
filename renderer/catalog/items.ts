// Resources, templates, prompts and skills, each as a few text fields and the request that they make.
import type { CatalogList } from '../../shared/catalog.ts';
import { placeholderFor } from '../../shared/entries.ts';
import { formatSize, plural } from '../../shared/format.ts';
import { JsonNode, jsonObject } from '../../shared/json.ts';
import type { CallOutcome } from '../../shared/servers.ts';
import { isPasswordField } from '../../shared/tool-arguments.ts';
import { expandTemplate, templateVariables } from '../../shared/uri-template.ts';
import { ask } from '../bridge.ts';

export type ItemList = Exclude<CatalogList, 'tools'>;
export type CatalogTabId = Exclude<ItemList, 'templates'>;
export type Values = ReadonlyMap<string, string>;

export const TABS = {
  resources: { label: 'Resources', noun: 'resource', verb: 'Read', lists: ['resources', 'templates'] },
  prompts: { label: 'Prompts', noun: 'prompt', verb: 'Get', lists: ['prompts'] },
  skills: { label: 'Skills', noun: 'skill', verb: 'Read', lists: ['skills'] },
} satisfies Record<CatalogTabId, { label: string; noun: string; verb: string; lists: ItemList[] }>;

export interface Item {
  serverId: string;
  kind: ItemList;
  key: string;
  title: string;
  /** Absent for one that the server does not list, whose URI the user types. */
  definition?: string;
}

export interface TextField {
  name: string;
  required: boolean;
  help?: string;
  placeholder?: string;
}

const MOST_FIELDS = 300;
const SKILL_FILE: TextField = { name: 'file', required: false, placeholder: 'SKILL.md' };

export const tabOf = ({ kind }: { kind: ItemList }): CatalogTabId => (kind === 'templates' ? 'resources' : kind);

export function fieldsOfItem({ kind, key, definition }: Item): TextField[] {
  if (definition === undefined) return [{ name: 'uri', required: true }, ...(kind === 'skills' ? [SKILL_FILE] : [])];
  if (kind === 'skills') return [SKILL_FILE];
  if (kind === 'resources') return [];
  const fields =
    kind === 'templates'
      ? templateVariables(key).map(({ name, required, list }) => ({
          name,
          required,
          help: list ? 'A list, with commas between its items.' : undefined,
        }))
      : (JsonNode.of(definition).get('arguments')?.items ?? []).map((argument) => ({
          name: argument.get('name')?.string ?? '',
          required: argument.get('required')?.raw === 'true',
          help: (argument.get('description') ?? argument.get('title'))?.string,
        }));
  return [...new Map(fields.filter(({ name }) => name).map((field) => [field.name, field])).values()].slice(
    0,
    MOST_FIELDS,
  );
}

/** An empty field is not sent, and neither is one that the item no longer has. */
export function filledIn(item: Item, values: Values): [string, string][] {
  return fieldsOfItem(item).flatMap(({ name }) => (values.get(name) ? [[name, values.get(name) ?? '']] : []));
}

export function factsOf({ definition = '{}' }: Item): string[] {
  const node = JsonNode.of(definition);
  const [size, files, annotations] = [node.get('size'), node.get('resources'), node.get('annotations')];
  const audience = annotations?.get('audience')?.items.map(({ string }) => string);
  const [priority, modified] = [annotations?.get('priority')?.raw, annotations?.get('lastModified')?.string];
  return [
    node.get('mimeType')?.string,
    size?.type === 'number' && formatSize(Number(size.raw)),
    files && (files.type === 'array' ? plural(files.items.length, 'file') : 'dynamic files'),
    audience?.length && `for ${audience.join(' and ')}`,
    priority && `priority ${priority}`,
    modified && `modified ${modified}`,
  ].filter((fact) => typeof fact === 'string');
}

export function addressOf(item: Item, values: Values): { uri: string; variables?: [string, string][] } {
  if (item.kind === 'templates') return { uri: item.key, variables: filledIn(item, values) };
  return { uri: item.definition === undefined ? (values.get('uri') ?? '').trim() : item.key };
}

export function uriOf(item: Item, values: Values): string {
  const { uri, variables } = addressOf(item, values);
  return variables ? expandTemplate(uri, new Map(variables)) : uri;
}

/** What a field hides is hidden here too. */
export function shownUriOf(item: Item, values: Values): string {
  const { uri, variables } = addressOf(item, values);
  const hide = (name: string, text: string): string =>
    isPasswordField(name) ? placeholderFor(name.replace(/[^\w.-]/g, '_')) : text;
  return variables ? expandTemplate(uri, new Map(variables), hide) : uri;
}

function promptArgumentsOf(item: Item, values: Values): string {
  return jsonObject(filledIn(item, values).map(([name, value]) => [name, JSON.stringify(value)]));
}

/** For a saved call. A template is left open, since only its variables' names tell which values are secrets. */
export function paramsOf(item: Item, values: Values): string {
  return item.kind === 'prompts'
    ? `{"name":${JSON.stringify(item.key)},"arguments":${promptArgumentsOf(item, values)}}`
    : JSON.stringify({ uri: addressOf(item, values).uri });
}

export function request(item: Item, values: Values, callId: string): Promise<CallOutcome> {
  const call = { serverId: item.serverId, callId };
  if (item.kind === 'prompts')
    return ask('getPrompt', { ...call, name: item.key, promptArguments: promptArgumentsOf(item, values) });
  if (item.kind === 'skills')
    return ask('readSkill', { ...call, uri: uriOf(item, values), file: values.get('file')?.trim() || 'SKILL.md' });
  return ask('readResource', { ...call, ...addressOf(item, values) });
}
