// From the text of a config, a README or a fragment of either, to its servers. Nothing is started or resolved.
import { nameForCommand } from '../../../shared/command-line.ts';
import type { ConfigHost, ConfigProblem } from '../../../shared/configs.ts';
import { formatCount } from '../../../shared/format.ts';
import type { ConfigInput } from '../../../shared/origin.ts';
import { ANY_REFERENCES, DIALECTS, type ReferenceForm } from './dialects.ts';
import { COMMAND_KEYS, type Entry, ENV_KEYS, keyAmong, launchPath, readEntry, URL_KEYS } from './entry.ts';
import { isRegistryFile, REGISTRY_READERS } from './registry.ts';
import { codeBlocks, parseTree, syntaxOfFile, syntaxOfText } from './syntax.ts';
import { AS_NODE, tapSetsVariable, withoutTap } from './tap-words.ts';
import { Fault, find, itemsAt, membersAt, type Parsed, positionsIn, textAt, textsAt, type Tree } from './tree.ts';

const MOST_SERVERS = 2000;

export interface ConfigSource {
  file?: string;
  host?: ConfigHost;
  /** The folder that the config belongs to. */
  project?: string;
}

export interface ConfigServer extends Entry, ConfigSource {
  name: string;
  /** The keys that lead to its entry. */
  path: string[];
  line: number;
  references: ReferenceForm[];
  /** A tap stands before it. The command or address here is the server's own. */
  tapped: boolean;
  /** What a stdio tap calls the entry in its captures. It stays when the config moves. */
  tapEntry?: string;
  /** The port of an HTTP tap. */
  tapPort?: number;
  /** Why its host may not read the file, though Porthole does. */
  unreadable?: string;
  /** Texts beside its command, variables, address and headers. */
  otherFields: [name: string, value: string][];
}

export interface Config extends ConfigSource {
  servers: ConfigServer[];
  problems: ConfigProblem[];
  /** The folders that Claude Code has been used in. */
  projects: string[];
  /** Servers of those folders' own configs that are switched off here. */
  switchedOff: { project: string; name: string }[];
}

interface Candidate {
  name: string | undefined;
  path: string[];
  tree: Tree;
  read?: (tree: Tree) => Entry;
}

const SERVER_KEYS: [path: string[], host?: ConfigHost][] = [
  [['mcpServers']],
  [['servers'], 'vscode'],
  [['mcp', 'servers'], 'vscode'],
  [['mcp.servers'], 'vscode'],
  [['customizations', 'vscode', 'mcp', 'servers'], 'vscode'],
  [['context_servers'], 'zed'],
  [['mcp_servers'], 'codex'],
  [['extensions'], 'goose'],
];
// Fields that only one of the hosts that write `mcpServers` has.
const TELLTALES: [keys: string[], host: ConfigHost][] = [
  [['httpUrl', 'trust', 'includeTools', 'excludeTools'], 'gemini'],
  [['autoApprove', 'transportType'], 'cline'],
  [['serverUrl'], 'windsurf'],
  [['requestTimeout', 'protocolEra'], 'inspector'],
];

function looksLikeServer(tree: Tree | undefined): boolean {
  const fields = tree && find(tree, ...launchPath(tree));
  return keyAmong(fields, [...COMMAND_KEYS, ...URL_KEYS]) !== undefined || !!find(tree, 'command', 'path');
}

function under(root: Tree, path: string[]): Candidate[] {
  return membersAt(root, ...path).map(([name, tree]) => ({ name, path: [...path, name], tree }));
}

function registryCandidates(root: Tree, at: string[]): Candidate[] {
  const server = find(root, ...at);
  return Object.entries(REGISTRY_READERS)
    .flatMap(([key, read]) =>
      itemsAt(server, key).map((tree, index) => ({ path: [...at, key, `${index}`], tree, read })),
    )
    .map((candidate, index) => ({ ...candidate, name: `${textAt(server, 'name')}${index ? ` (${index + 1})` : ''}` }));
}

/** `loose` also takes servers that stand under no host's key. */
function candidatesIn(root: Tree, loose: boolean): { candidates: Candidate[]; host?: ConfigHost } {
  const registry = [[], ['server']].find((at) => isRegistryFile(find(root, ...at)));
  if (registry) return { candidates: registryCandidates(root, registry) };
  const places = [
    ...SERVER_KEYS,
    ...membersAt(root, 'projects').map(([folder]) => [['projects', folder, 'mcpServers'], 'claude-code'] as const),
  ]
    .map(([path, host]) => ({ host, candidates: under(root, [...path]) }))
    // Other programs use these words for other things.
    .filter(({ host, candidates }) => host !== 'goose' || candidates.some(({ tree }) => find(tree, 'type')))
    .filter(({ candidates }) => candidates.length > 0);
  const candidates = places.flatMap((place) => place.candidates);
  const telltale = TELLTALES.find(([keys]) => candidates.some(({ tree }) => keyAmong(tree, keys)))?.[1];
  if (candidates.length > 0) return { candidates, host: places.find(({ host }) => host)?.host ?? telltale };
  const opencode = under(root, ['mcp']).filter(({ tree }) => tree.type === 'table');
  if (opencode.length > 0) return { candidates: opencode, host: 'opencode' };
  if (!loose) return { candidates };
  if (looksLikeServer(root)) return { candidates: [{ name: textAt(root, 'name'), path: [], tree: root }] };
  const bare = under(root, []).filter(({ tree }) => looksLikeServer(tree));
  return { candidates: bare, host: bare.some(({ tree }) => textAt(tree, 'type') === 'local') ? 'opencode' : undefined };
}

function inputsIn(root: Tree): ConfigInput[] {
  return [['inputs'], ['mcp', 'inputs']]
    .flatMap((path) => itemsAt(root, ...path))
    .map((input) => {
      const options = itemsAt(input, 'options').flatMap((option) => textAt(option) ?? textAt(option, 'value') ?? []);
      return {
        id: textAt(input, 'id') ?? '',
        description: textAt(input, 'description'),
        secret: textAt(input, 'password') === 'true',
        default: textAt(input, 'default'),
        options: options.length > 0 ? options : undefined,
      };
    });
}

function referencesOf({ host, file = '' }: ConfigSource, { read, path }: Candidate): ReferenceForm[] {
  if (read) return ['${X}', '{X}'];
  if (file.endsWith('gemini-extension.json')) return [...DIALECTS.gemini.references, '${place}'];
  if (!host || host === 'claude-desktop') return ANY_REFERENCES;
  return host === 'vscode' && path[0] === 'mcpServers' ? ['${X}'] : DIALECTS[host].references;
}

function textsIn([key, value]: [string, Tree]): [string, string][] {
  return value.type === 'string' ? [[key, value.text]] : membersAt(value).flatMap(textsIn);
}

function otherFieldsOf(tree: Tree, { transport }: Entry): [string, string][] {
  const read = transport === 'stdio' ? [...COMMAND_KEYS, ...ENV_KEYS] : [...URL_KEYS, 'headers', 'http_headers'];
  return membersAt(tree)
    .filter(
      ([key]) =>
        !read.includes(key) && !/^(transport|env_http_headers|bearer_token_env_var|client_secret_key)$/.test(key),
    )
    .flatMap(textsIn);
}

function collect({ root, faults }: Parsed, config: Config, positionOf: ReturnType<typeof positionsIn>): void {
  const complain = ({ message, offset }: Pick<Fault, 'message' | 'offset'>, server?: string): void =>
    void config.problems.push({ server, message, ...positionOf(offset) });
  const loose = !config.host || /(^|[\\/])\.mcp\.json$/.test(config.file ?? '');
  const { candidates, host: apparent } = root ? candidatesIn(root, loose) : { candidates: [] };
  if (config.servers.length + candidates.length > MOST_SERVERS)
    throw new Fault(`it has more than ${formatCount(MOST_SERVERS)} servers`, root?.start ?? 0);
  const host = config.host ?? apparent;
  const inputs = root ? inputsIn(root) : [];
  const within = ({ tree }: Candidate, { offset }: Fault): boolean => offset >= tree.start && offset < tree.end;
  const stray = faults.find((fault) => !candidates.some((candidate) => within(candidate, fault)));
  if (stray) complain(stray);
  for (const [key, held] of membersAt(root))
    if (/^(mcpServers|context_servers|mcp_servers)$/.test(key) && (held.repeats || !/table|null/.test(held.type)))
      complain({
        message: held.repeats
          ? `"${key}" is given twice, and only this one counts`
          : `"${key}" must map names to servers`,
        offset: held.keyStart ?? held.start,
      });

  for (const candidate of candidates) {
    const { tree, path } = candidate;
    const offset = tree.keyStart ?? tree.start;
    try {
      const fault = faults.find((one) => within(candidate, one));
      if (fault) throw fault;
      const entry = candidate.read?.(tree) ?? readEntry(tree, host);
      if (!entry) continue;
      const inner = withoutTap([entry.command, ...entry.arguments]);
      const [command = '', ...args] = inner ?? [entry.command, ...entry.arguments];
      const name =
        candidate.name ?? /\/\/(?:.*@)?([^/?#]+)/.exec(entry.endpoint)?.[1] ?? nameForCommand([command, ...args]) ?? '';
      if (tree.repeats) complain({ message: 'it is given twice, and only this one counts', offset }, name);
      const project = path[0] === 'projects' ? path[1] : undefined;
      const off = textsAt(root, ...(project ? ['projects', project, 'disabledMcpServers'] : ['mcp', 'excluded']));
      config.servers.push({
        ...entry,
        command,
        arguments: args,
        variables: tapSetsVariable([entry.command, ...entry.arguments])
          ? entry.variables.filter((variable) => variable.name !== AS_NODE)
          : entry.variables,
        name,
        path,
        line: positionOf(offset).line,
        file: config.file,
        host,
        project: project ?? config.project,
        references: referencesOf({ host, file: config.file }, candidate),
        tapped: inner !== undefined,
        tapEntry:
          inner &&
          entry.arguments
            .slice(0, -inner.length)
            .find((word) => word.startsWith('--entry='))
            ?.split('=')[1],
        otherFields: candidate.read ? [] : otherFieldsOf(tree, entry),
        disabled: entry.disabled || off.includes(name),
        inputs: candidate.read ? entry.inputs : inputs,
      });
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      complain(error, candidate.name);
    }
  }
  for (const [project, settings] of membersAt(root, 'projects')) {
    config.projects.push(project);
    for (const name of ['disabledMcpjsonServers', 'disabledMcpServers'].flatMap((key) => textsAt(settings, key)))
      config.switchedOff.push({ project, name });
  }
}

/** Never throws for what the text holds: faults are in `problems`. */
export async function readConfig(text: string, source: ConfigSource = {}): Promise<Config> {
  const config: Config = { ...source, servers: [], problems: [], projects: [], switchedOff: [] };
  const positionOf = positionsIn(text);
  const named = syntaxOfFile(source.file);
  const blocks = named && syntaxOfText(text) === named ? [] : codeBlocks(text);
  for (const block of blocks.length > 0 ? blocks : [{ text, base: 0 }]) {
    const syntax = blocks.length > 0 ? syntaxOfText(block.text) : (named ?? syntaxOfText(text));
    // A README's other blocks are not configs, and need not be valid.
    if (!syntax || (blocks.length > 1 && !/command|cmd|ur[li]|packages/i.test(block.text))) continue;
    try {
      collect(await parseTree(block.text, syntax, block.base), config, positionOf);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      config.problems.push({ message: error.message, ...positionOf(error.offset) });
      if (config.servers.length + config.problems.length > MOST_SERVERS) break;
    }
  }
  config.host ??= config.servers[0]?.host;
  return config;
}
