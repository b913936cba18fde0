// From a host's entry to a Porthole profile: the host's references become Porthole's, to be resolved at launch.
import { createHash } from 'node:crypto';
import { posix, win32 } from 'node:path';
import type { OAuthSettings } from '../../../shared/oauth-options.ts';
import type { ConfigInput } from '../../../shared/origin.ts';
import { type Profile, profileSchema } from '../../../shared/profile.ts';
import { type Machine, parentVariables } from '../../environment/machine.ts';
import { expandHome, homeOf } from '../../environment/paths.ts';
import { escapeReferences } from '../../environment/references.ts';
import { findInArgument, findSecrets } from '../../secrets/secret-rules.ts';
import { mapOAuthTexts } from '../../storage/oauth-texts.ts';
import { liftSecrets, mapProfileTexts } from '../../storage/profile-texts.ts';
import { DIALECTS } from './dialects.ts';
import { copiedSecrets } from './entry-secrets.ts';
import { byName, type Setting } from './entry.ts';
import { helperCommands } from './headers-helper.ts';
import type { ConfigServer } from './read-config.ts';
import { partsOf, type Reference } from './templates.ts';

const PROJECT_INPUT = 'workspaceFolder';
/** Variables that the host itself supplies, and the folder that each stands for. */
const HOST_FOLDERS = new Map([
  ['CLAUDE_PROJECT_DIR', 'project'],
  ['workspacePath', 'project'],
  ['CLAUDE_PLUGIN_ROOT', 'plugin'],
  ['extensionPath', 'plugin'],
  ['CLAUDE_PLUGIN_DATA', 'data'],
]);
// What a README leaves for its reader to fill in.
const PLACEHOLDER =
  /<(?=[\w -]{0,60}(?:your|token|key|secret|password))([\w -]{3,80})>|(?<=^|[ =])(your[_-][\w-]{0,60}(?:token|key|secret|password|here))$/gi;

export interface Translation {
  /** Gives the text that stands for a reference, in place of the usual one. */
  instead?: (reference: Reference) => string | undefined;
  /** Leaves a README's placeholders as text, as a host would. */
  verbatim?: boolean;
}

class Translator {
  readonly inputs = new Map<string, ConfigInput>();
  private readonly paths: typeof posix;

  constructor(
    private readonly server: ConfigServer,
    private readonly machine: Machine,
    private readonly how: Translation,
  ) {
    this.paths = machine.platform === 'win32' ? win32 : posix;
  }

  /** `name` is what a placeholder in the text is asked for as. */
  text(text: string, name?: string, references = this.server.references, ifUnset = ''): string {
    const forms = references.filter((form) => form !== '%X%' || this.machine.platform === 'win32');
    // Where the host is unknown, a value that is nothing but $NAME can only be meant as a reference.
    if (!this.server.host && name && /^(Bearer )?\$[A-Z][A-Z\d_]+$/.test(text)) forms.push('$X');
    return partsOf(text, forms)
      .map((part) => (typeof part === 'string' ? this.literal(part, name) : this.reference(part, ifUnset)))
      .join('');
  }

  setting({ name, value, references, optional }: Setting): { name: string; value: string | null } {
    const { host } = this.server;
    const ifUnset = optional ? '?' : host && DIALECTS[host].unset === 'empty' ? ':-' : '';
    return { name, value: value && this.text(value, name, references, ifUnset) };
  }

  oauth(): OAuthSettings | undefined {
    const { settings, secretName } = this.server.oauth ?? {};
    const named = secretName && this.setting(byName('clientSecret', secretName)).value;
    return (
      settings && {
        ...mapOAuthTexts(settings, (_, text, judge) => this.text(text, judge().name)),
        ...(named && { clientSecret: named }),
      }
    );
  }

  /** The host fills in its own folders, and leaves other variables to the shell. */
  helper(): Pick<Profile, 'headerCommands' | 'workingDirectory'> {
    const { headersHelper, project } = this.server;
    if (!headersHelper) return {};
    const parts = partsOf(headersHelper, ['${X}']).map((part) =>
      typeof part === 'string' ? escapeReferences(part) : (this.hostFolder(part) ?? part.written),
    );
    return { headerCommands: helperCommands(parts.join(''), this.machine), workingDirectory: project };
  }

  word(text: string, name?: string): string {
    const { host } = this.server;
    return this.text(host && DIALECTS[host].expandsHome ? expandHome(text, this.machine) : text, name);
  }

  /** Outside a project, Gemini CLI starts a relative folder from its own, and so may any host. */
  folder(text: string): string {
    const { project, host } = this.server;
    const fromOwn = !project && (host === 'gemini' || this.how.verbatim);
    return fromOwn ? expandHome(this.text(text), this.machine) : this.path(text);
  }

  /** A relative path starts from the project, or else from the config's own folder. */
  path(text: string): string {
    const { project, file } = this.server;
    const path = expandHome(this.text(text), this.machine);
    const base = project ?? (file && this.paths.dirname(file));
    return !base || path.startsWith('${') || win32.isAbsolute(path) ? path : this.paths.join(base, path);
  }

  /** One that starts with `!` leaves files out. */
  pattern(text: string): string {
    return text.startsWith('!') ? `!${this.path(text.slice(1))}` : this.path(text);
  }

  private ask(input: ConfigInput): string {
    this.inputs.set(input.id, input.secret ? { ...input, default: undefined } : input);
    return `\${input:${input.id}}`;
  }

  private literal(text: string, name: string | undefined): string {
    const escaped = escapeReferences(text);
    if (this.how.verbatim) return escaped;
    return escaped.replace(PLACEHOLDER, (written, inner: string | undefined) => {
      const own = (inner ?? written).replace(/^your[ _-]/i, '').replace(/\W/g, '_');
      const id = (/^(TOKEN|KEY|API_KEY)$/i.test(own) && name?.replace(/\W/g, '_')) || own;
      const secret = findSecrets(`${name ?? ''}_${own}`, 'Example-1234').length > 0;
      return this.ask({ id, description: `In place of ${written}`, secret });
    });
  }

  /** `ifUnset` ends a reference to a variable that has no default. */
  private reference(reference: Reference, ifUnset: string): string {
    const { source, name, fallback, written } = reference;
    const { inputs, variables, references, transport } = this.server;
    const declared = inputs.find(({ id }) => id === name);
    if (source === 'place') return this.place(name);
    const supplied = source === 'env' && this.hostFolder(reference);
    if (supplied) return supplied;
    const replaced = this.how.instead?.(reference);
    if (replaced !== undefined) return escapeReferences(replaced);
    if (source === 'file') return `\${file:${this.path(name)}}`;
    if (source === 'input') return declared || written.startsWith('$') ? this.ask(declared ?? { id: name }) : written;
    const own = transport === 'http' ? variables.find((variable) => variable.name === name)?.value : undefined;
    if (typeof own === 'string') return escapeReferences(own);
    // The registry names what a server needs, which the user may not have as a variable yet.
    if (declared && references.includes('{X}') && !parentVariables(this.machine).has(name)) return this.ask(declared);
    return `\${env:${name}${fallback === undefined ? ifUnset : `:-${fallback}`}}`;
  }

  private hostFolder({ name, fallback }: Reference): string | undefined {
    const { file, project } = this.server;
    const kind = HOST_FOLDERS.get(name);
    if (!kind) return undefined;
    if (kind === 'project' && project) return project;
    if (kind === 'plugin' && file) return this.paths.dirname(file).replace(/[\\/]\.claude-plugin$/, '');
    if (fallback !== undefined || parentVariables(this.machine).has(name)) return undefined;
    if (kind === 'project') return this.place(PROJECT_INPUT);
    return this.ask({
      id: name,
      description: `The folder ${kind === 'data' ? "for the plugin's data" : 'that the plugin is in'}`,
    });
  }

  private place(name: string): string {
    if (name === 'userHome') return homeOf(this.machine);
    if (name === 'pathSeparator' || name === '/') return this.paths.sep;
    const project = this.server.project ?? (this.how.verbatim ? this.machine.cwd : undefined);
    const whole = name !== 'workspaceFolderBasename';
    if (project) return whole ? project : this.paths.basename(project);
    return this.ask(
      whole
        ? { id: PROJECT_INPUT, description: 'The folder that the host has open' }
        : { id: name, description: 'The name of the folder that the host has open' },
    );
  }
}

/** Literal secrets are still in it. Its id is a stand-in. */
export function profileOf(server: ConfigServer, machine: Machine, how: Translation = {}): Profile {
  const to = new Translator(server, machine, how);
  const { name, transport, requestTimeout, startupTimeout, file, path } = server;
  const launch =
    transport === 'http'
      ? {
          endpoint: to.text(server.endpoint),
          transportMode: server.transportMode === 'autoDetect' ? undefined : server.transportMode,
          additionalHeaders: server.headers.map((header) => to.setting(header)),
          oauth: to.oauth(),
          ...to.helper(),
        }
      : {
          command: to.word(server.command),
          arguments: server.arguments.map((word, index) => {
            const known = findInArgument(word, server.arguments[index - 1]).name;
            return to.word(word, known === 'argument' ? undefined : known);
          }),
          workingDirectory: server.workingDirectory ? to.folder(server.workingDirectory) : server.project,
          environment: {
            files: server.envFile ? [to.path(server.envFile)] : [],
            variables: server.variables.map((variable) => to.setting(variable)),
          },
        };
  const reloading = server.watch?.length
    ? { reload: true, reloadPaths: server.watch.map((pattern) => to.pattern(pattern)) }
    : {};
  const written = profileSchema.parse({
    id: 'config',
    name,
    transport,
    requestTimeout,
    startupTimeout,
    ...launch,
    ...reloading,
  });
  // A secret of the user's, where no rule would move it to the store, is referred to instead of saved.
  const copies = how.verbatim ? [] : copiedSecrets(server, machine);
  const profile = copies.reduce(
    (now, [variable, value]) =>
      mapProfileTexts(now, ({ text, judge }) =>
        judge().findings.length > 0 ? text : text.replaceAll(value, () => `\${env:${variable}}`),
      ),
    written,
  );
  const digest = createHash('sha256')
    .update(JSON.stringify(liftSecrets(profile).profile))
    .digest('hex');
  return {
    ...profile,
    origin: { file, host: server.host, path, digest: digest.slice(0, 32), inputs: [...to.inputs.values()] },
  };
}
