// The registry's server.json, which describes packages rather than commands.
import type { ConfigInput } from '../../../shared/origin.ts';
import { byName, emptyEntry, type Entry, type Setting, transportModeOf } from './entry.ts';
import { Fault, find, itemsAt, membersAt, textAt, textsAt, type Tree } from './tree.ts';

/** Earlier revisions of the format wrote its keys in snake case. */
function keyIn(tree: Tree, key: string): string {
  return find(tree, key) ? key : key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

const field = (tree: Tree, key: string): string | undefined => textAt(tree, keyIn(tree, key));
const items = (tree: Tree, key: string): Tree[] => itemsAt(tree, keyIn(tree, key));

function inputOf(id: string, declared: Tree): ConfigInput {
  const options = textsAt(declared, 'choices');
  return {
    id,
    description: field(declared, 'description'),
    secret: field(declared, 'isSecret') === 'true',
    default: field(declared, 'value') ?? field(declared, 'default'),
    options: options.length > 0 ? options : undefined,
  };
}

function declareVariables(tree: Tree, inputs: ConfigInput[]): void {
  for (const [id, declared] of membersAt(tree, 'variables')) inputs.push(inputOf(id, declared));
}

/** A required value that the file does not give is left to a variable of that name. */
function valueOf(declared: Tree, name: string, inputs: ConfigInput[]): string | undefined {
  declareVariables(declared, inputs);
  const given = field(declared, 'value') ?? field(declared, 'default');
  if (given !== undefined || field(declared, 'isRequired') !== 'true') return given;
  const variable = name.replace(/^-+/, '').replace(/\W/g, '_');
  inputs.push(inputOf(variable, declared));
  return byName(name, variable).value ?? undefined;
}

function settingsOf(declarations: Tree[], inputs: ConfigInput[]): Setting[] {
  return declarations.flatMap((declared) => {
    const name = field(declared, 'name');
    if (!name) throw new Fault('a variable or header needs a name', declared.start);
    const value = valueOf(declared, name, inputs);
    return value === undefined ? [] : [{ name, value }];
  });
}

function argumentsOf(declarations: Tree[], inputs: ConfigInput[]): string[] {
  return declarations.flatMap((declared) => {
    const name = field(declared, 'name');
    const value = valueOf(declared, field(declared, 'valueHint') ?? name ?? 'argument', inputs);
    if (value === undefined) return [];
    return field(declared, 'type') === 'named' && name ? [name, value] : [value];
  });
}

function packageEntry(found: Tree): Entry {
  const identifier = field(found, 'identifier') ?? field(found, 'name');
  if (!identifier) throw new Fault('a package needs an identifier', found.start);
  if ((textAt(found, 'transport', 'type') ?? 'stdio') !== 'stdio')
    throw new Fault(`${identifier} serves HTTP; start it yourself, and add its URL`, found.start);
  const inputs: ConfigInput[] = [];
  const variables = settingsOf(items(found, 'environmentVariables'), inputs);
  const options = argumentsOf(items(found, 'runtimeArguments'), inputs);
  const own = argumentsOf(items(found, 'packageArguments'), inputs);
  const version = field(found, 'version');
  const pinned = (mark: string): string => (version ? identifier + mark + version : identifier);
  const launchers = new Map([
    ['npm', ['npx', '-y', ...options.filter((option) => option !== '-y'), pinned('@'), ...own]],
    ['pypi', ['uvx', ...options, pinned('@'), ...own]],
    ['nuget', ['dnx', ...options, pinned('@'), '--yes', ...(own.length > 0 ? ['--', ...own] : [])]],
    [
      'oci',
      [
        ...'docker run -i --rm'.split(' '),
        ...options,
        ...variables.flatMap(({ name }) => ['-e', name]),
        /:[^/]*$/.test(identifier) ? identifier : pinned(':'),
        ...own,
      ],
    ],
  ]);
  const type = field(found, 'registryType') ?? field(found, 'registryName') ?? '';
  const [command, ...args] = launchers.get(type) ?? [];
  if (!command) throw new Fault(`a package of type "${type}" cannot be started by a command`, found.start);
  return { ...emptyEntry('stdio'), command, arguments: args, variables, inputs };
}

function remoteEntry(remote: Tree): Entry {
  const endpoint = field(remote, 'url');
  if (!endpoint) throw new Fault('a remote needs a URL', remote.start);
  const inputs: ConfigInput[] = [];
  declareVariables(remote, inputs);
  const headers = settingsOf(items(remote, 'headers'), inputs);
  return { ...emptyEntry('http'), endpoint, headers, inputs, transportMode: transportModeOf(field(remote, 'type')) };
}

export const REGISTRY_READERS = { packages: packageEntry, remotes: remoteEntry };

export function isRegistryFile(root: Tree | undefined): boolean {
  return textAt(root, 'name') !== undefined && Object.keys(REGISTRY_READERS).some((key) => itemsAt(root, key)[0]);
}
