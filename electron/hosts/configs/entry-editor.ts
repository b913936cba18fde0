// Changes to one server's entry, in terms of its command line, variables and folder.
import type { ConfigText, NewValue } from './config-text.ts';
import { DIALECTS } from './dialects.ts';
import { COMMAND_KEYS, ENV_KEYS, keyAmong, launchPath, URL_KEYS } from './entry.ts';
import type { ConfigServer } from './read-config.ts';
import { AS_NODE, tapSetsVariable, withoutTap } from './tap-words.ts';
import { textAt, textsAt } from './tree.ts';

const same = (a: string[], b: string[]): boolean => JSON.stringify(a) === JSON.stringify(b);

export class EntryEditor {
  private readonly fields: string[];

  constructor(
    private readonly config: ConfigText,
    private readonly server: ConfigServer,
  ) {
    const entry = config.at(server.path);
    this.fields = [...server.path, ...(entry ? launchPath(entry) : [])];
  }

  /** Puts words before the server's own command, and after those of a tap. */
  async wrap(wrapper: string[]): Promise<void> {
    await this.splitCommand();
    const [program = '', ...rest] = wrapper;
    const at = this.ownStart();
    if (this.isOneList()) return this.config.insertItems(this.command(), at, wrapper);
    if (at > 0) return this.config.insertItems(this.args(), at - 1, wrapper);
    const [command = ''] = this.words();
    await this.config.put(this.command(), program);
    await this.config.insertItems(this.args(), 0, [...rest, command]);
  }

  /** Takes a tap out. With the entry as it was before, each value gets its old spelling back. */
  async untap(before: EntryEditor | undefined): Promise<void> {
    if (tapSetsVariable(this.words())) await this.restoreVariable(AS_NODE, before);
    const at = this.ownStart();
    if (this.isOneList()) return this.config.dropFirstItems(this.command(), at);
    const own = this.words().slice(at);
    if (before?.words().length === 1 && same(own, [before.server.command, ...before.server.arguments])) {
      const args = before.config.rawAt(before.args());
      await (args ? this.config.put(this.args(), args) : this.config.remove(this.args()));
      return this.config.put(this.command(), before.config.rawAt(before.command()) ?? '');
    }
    await this.config.dropFirstItems(this.args(), at);
    if (own.length === 1) await this.config.put(this.args(), []);
    const spelled = before && before.words()[0] === own[0] ? before.config.rawAt(before.command()) : undefined;
    await this.config.put(this.command(), spelled ?? own[0] ?? '');
  }

  /** `index` counts the server's own words, from its command. */
  async setWord(index: number, word: string): Promise<void> {
    await this.splitCommand();
    const at = this.ownStart() + index;
    const path = this.isOneList()
      ? [...this.command(), `${at}`]
      : at === 0
        ? this.command()
        : [...this.args(), `${at - 1}`];
    await this.config.put(path, word);
  }

  setVariable(name: string, value: string | null): Promise<void> {
    return this.config.put([...this.variables(), name], value);
  }

  async addName(list: string, name: string): Promise<void> {
    const names = textsAt(this.config.at([...this.fields, list]));
    if (!names.includes(name)) await this.config.insertItems([...this.fields, list], names.length, [name]);
  }

  setFolder(folder: string): Promise<void> {
    return this.config.put([...this.fields, 'cwd'], folder);
  }

  get writtenUrl(): NewValue {
    return this.config.rawAt(this.field(URL_KEYS, 'url')) ?? '';
  }

  setUrl(url: NewValue): Promise<void> {
    return this.config.put(this.field(URL_KEYS, 'url'), url);
  }

  private async restoreVariable(name: string, before: EntryEditor | undefined): Promise<void> {
    const path = [...this.variables(), name];
    const value = before?.config.rawAt([...before.variables(), name]);
    if (value) return this.config.put(path, value);
    const table = this.config.at(this.variables());
    if (table?.type !== 'table' || table.members.size > 1) return this.config.remove(path);
    if (!table.members.has(name)) return;
    const emptyTable = before?.config.rawAt(before.variables());
    const wasEmpty = emptyTable && /^(\{\s*\}|null|\s*)$/.test(emptyTable.raw);
    await (wasEmpty ? this.config.put(this.variables(), emptyTable) : this.config.remove(this.variables()));
  }

  private variables(): string[] {
    return this.field(ENV_KEYS, (this.server.host && DIALECTS[this.server.host].fields?.env) ?? 'env');
  }

  private field(keys: string[], usual: string): string[] {
    return [...this.fields, keyAmong(this.config.at(this.fields), keys) ?? usual];
  }

  private command(): string[] {
    return this.field([...COMMAND_KEYS, 'path'], 'command');
  }

  private args(): string[] {
    return [...this.fields, 'args'];
  }

  private isOneList(): boolean {
    return this.config.at(this.command())?.type === 'list';
  }

  private words(): string[] {
    const command = this.config.at(this.command());
    return this.isOneList() ? textsAt(command) : [textAt(command) ?? '', ...textsAt(this.config.at(this.args()))];
  }

  private ownStart(): number {
    const words = this.words();
    return words.length - (withoutTap(words) ?? words).length;
  }

  /** A whole command line in `command` has to become words before one can be changed. */
  private async splitCommand(): Promise<void> {
    const { command, arguments: args } = this.server;
    const [written, ...rest] = this.words();
    if (this.isOneList() || rest.length > 0 || written === command || this.ownStart() > 0) return;
    if (args.length === 0 && written?.trim().replace(/^["']|["']$/g, '') !== command) return;
    await this.config.put(this.command(), command);
    if (args.length > 0) await this.config.insertItems(this.args(), 0, args);
  }
}
