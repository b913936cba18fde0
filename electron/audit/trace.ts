// Puts the hooks in a server's way, and turns their records into reads and outbound bytes.
import { pbkdf2Sync, randomBytes } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  lstatSync,
  fstatSync,
  mkdtempSync,
  openSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import type { TracedProcess, VariableRead } from '../../shared/audit.ts';
import { formatSize } from '../../shared/format.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import type { VariableMap } from '../environment/machine.ts';
import { LineSplitter } from '../base/line-splitter.ts';
import { guardFolder } from '../process/watchdog.ts';
import {
  INTACT_FILE,
  MOST_OUTBOUND_BYTES,
  OUTBOUND_FILE,
  TRACE_FILE,
  TRACE_KEY,
  type TraceRecord,
} from './hooks/records.ts';
import pythonHook from './hooks/sitecustomize.py?raw';

const LAUNCHER =
  /^((npm|npx)(-cli|-prefix)?|pnpm|pnpx|yarn(pkg)?|corepack|tsx|pip[\d.]*|pipx|pipenv|poetry|pdm|hatch|conda)(\.[cm]?js|\.exe)?$/;
/** Where launchers are installed. A module that Python runs by name has no folder. */
const LAUNCHER_PLACE = /^[\w-]+$|[\\/](\.?bin|Scripts|condabin|shims|(node_modules|corepack)[\\/].+)[\\/][^\\/]+$/;
const MOST_READS = 20_000;

type ReadRecord = Extract<TraceRecord, { name: string }>;

export interface Outbound {
  pid: number;
  to: string;
  bytes: Buffer;
}

export class Trace {
  readonly processes = new Map<number, TracedProcess>();
  readonly reads: VariableRead[] = [];
  /** Whether a limit made it miss something. */
  private incomplete = false;
  readonly folder = mkdtempSync(join(tmpdir(), 'porthole-trace-'));
  private readonly removeFolder = guardFolder(this.folder);
  private readonly key = randomBytes(16).toString('hex');
  private readonly records: string[] = [];
  private readonly lines = new LineSplitter(
    (line) => this.records.push(line),
    MOST_OUTBOUND_BYTES * 2,
    () => (this.incomplete = true),
  );
  private offset = 0;
  /** Opened before the server runs, since it could put something else under this name. */
  private readonly file = openSync(join(this.folder, TRACE_FILE), 'w+');

  /** The hooks are copied out, because a server cannot read files inside a packaged app. */
  constructor(programFolder: string) {
    writeFileSync(join(this.folder, 'node-hook.cjs'), readFileSync(join(programFolder, 'node-hook.cjs')));
    writeFileSync(join(this.folder, 'sitecustomize.py'), pythonHook);
    writeFileSync(join(this.folder, INTACT_FILE), 'yes');
  }

  /** Has the hooks record what is sent, too. */
  watchOutbound(): void {
    writeFileSync(join(this.folder, OUTBOUND_FILE), '');
  }

  /** Why something was missed, if it was. */
  get gap(): string | undefined {
    if (!lstatSync(join(this.folder, INTACT_FILE), { throwIfNoEntry: false })?.size)
      return 'The trace could not be written, as on a full disk.';
    return this.incomplete
      ? `Tracing reached a limit (${formatSize(MOST_OUTBOUND_BYTES)} sent by one process, or too many reads), and missed what followed.`
      : undefined;
  }

  /** The packaged runtime, on which the demo runs, ignores NODE_OPTIONS. */
  argumentsFor(command: string): string[] {
    return process.versions.electron && command === process.execPath
      ? ['--require', join(this.folder, 'node-hook.cjs')]
      : [];
  }

  /** The variables that tracing adds or extends. */
  variablesFor(child: VariableMap): Record<string, string> {
    return {
      NODE_OPTIONS: [`--require ${JSON.stringify(join(this.folder, 'node-hook.cjs'))}`, child.get('NODE_OPTIONS')]
        .filter(Boolean)
        .join(' '),
      PYTHONPATH: [this.folder, child.get('PYTHONPATH')].filter(Boolean).join(delimiter),
      [TRACE_KEY]: this.key,
    };
  }

  /** Takes what has been recorded since the last call as having happened `during` this. */
  async collect(during: string, onOutbound: (outbound: Outbound) => void): Promise<void> {
    const sites = new Map<string, ReadRecord[]>();
    const end = fstatSync(this.file).size - 1;
    if (end < this.offset) return;
    const stream = createReadStream('', { fd: this.file, autoClose: false, start: this.offset, end, encoding: 'utf8' });
    for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
      this.lines.push(chunk as string);
      for (const record of this.records.splice(0).map(tryParseJson).filter(isRecord) as TraceRecord[]) {
        if (record.kind === 'start') this.noteStart(record);
        else if (record.kind === 'send')
          onOutbound({ pid: record.pid, to: record.to, bytes: this.unseal(record.salt, record.data) });
        else if (record.kind === 'overflow') this.incomplete = true;
        else {
          const site = [record.pid, record.file, record.line, record.column, record.runtime].join();
          (sites.get(site) ?? sites.set(site, []).get(site))?.push(record);
        }
      }
    }
    this.offset += stream.bytesRead;
    const found = new Map(
      [...sites.values()]
        .flatMap((records) => this.readsAt(records, during))
        .map((read) => [JSON.stringify(read), read]),
    );
    for (const read of found.values()) {
      if (this.reads.length < MOST_READS) this.reads.push(read);
      else this.incomplete = true;
    }
  }

  async remove(): Promise<void> {
    closeSync(this.file);
    await this.removeFolder();
  }

  private noteStart({ pid, parent, runtime, script }: Extract<TraceRecord, { kind: 'start' }>): void {
    // What the server itself starts is the server's doing, whatever it is called.
    const launches =
      LAUNCHER.test(basename(script)) && LAUNCHER_PLACE.test(script) && this.processes.get(parent)?.role !== 'server';
    const isWorkerThread = this.processes.has(pid) && script === '';
    if (!isWorkerThread) this.processes.set(pid, { pid, runtime, script, role: launches ? 'launcher' : 'server' });
  }

  /** What one place in the code did: read some names, copy everything, or only list the names. */
  private readsAt(records: ReadRecord[], during: string): VariableRead[] {
    const sweeps = new Set(records.filter(({ name }) => name === TRACE_KEY).map(({ kind }) => kind));
    // A test for a name, as dotenv makes for each that it loads, does not see the value.
    const named = records.filter(({ kind, present }) => !present || (kind === 'get' && !sweeps.has(kind)));
    const copy = sweeps.has('get')
      ? records.slice(0, 1).map((record) => ({ ...record, name: null, present: true }))
      : [];
    return [...copy, ...named].map(({ name, present, pid, runtime, file, line }) => {
      const role = this.processes.get(pid)?.role ?? 'server';
      // A copy that the runtime makes for the server, as for a subprocess, is the server's doing.
      const byRuntime = role === 'server' && runtime && (name !== null || file === '');
      return { variable: name, present, pid, by: byRuntime ? 'runtime' : role, file, line, during };
    });
  }

  private unseal(salt: string, data: string): Buffer {
    const bytes = Buffer.from(data, 'base64');
    const pad = pbkdf2Sync(this.key, salt, 1, bytes.length, 'sha256');
    for (let at = 0; at < bytes.length; at++) bytes[at] = (bytes[at] ?? 0) ^ (pad[at] ?? 0);
    return bytes;
  }
}
