// A server's earlier tool runs. Results stay in their captures, and a run only says where.
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf, type Problem } from '../../shared/failure.ts';
import { tryParseJson } from '../../shared/json.ts';
import { RecordFolder } from './record-folder.ts';
import { stampSchema } from './stored-stamp.ts';

const MOST_PER_TOOL = 20;
const MOST_RUNS = 500;
const LONGEST_ARGUMENTS = 20_000;
/** A write waits for the disk, which a result should not. */
const WRITE_DELAY = 250;

const problemSchema = z.object({
  code: z.string(),
  message: z.string(),
  hint: z.string().optional(),
  evidence: z.string().optional(),
}) as z.ZodType<Problem>;

const json = z.string().refine((text) => tryParseJson(text) !== undefined, 'must be JSON');

const runSchema = z.object({
  tool: z.string(),
  callId: z.string(),
  startedAt: z.number(),
  took: z.number(),
  stamp: stampSchema.optional(),
  toolArguments: json.optional(),
  meta: json.optional(),
  problem: problemSchema.optional(),
  reply: z
    .object({
      capture: z.string(),
      captureStartedAt: z.string(),
      number: z.int(),
      path: z.array(z.string()).optional(),
      isError: z.boolean(),
    })
    .optional(),
});

export type StoredRun = z.output<typeof runSchema>;

export class RunHistory {
  private readonly records: RecordFolder<{ runs: StoredRun[] }>;
  private known: StoredRun[] | undefined;
  private writing: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    dataFolder: string,
    private readonly serverId: string,
    private readonly onTrouble: (message: string) => void,
  ) {
    this.records = new RecordFolder(join(dataFolder, 'runs'), z.object({ runs: z.array(runSchema) }), onTrouble);
  }

  /** The newest first. */
  get runs(): StoredRun[] {
    return (this.known ??= this.records.find(this.serverId)?.runs ?? []);
  }

  /** Takes a run whose texts are masked. It replaces what was known of the same call. */
  add(run: StoredRun): void {
    const tooLong = (run.toolArguments?.length ?? 0) + (run.meta?.length ?? 0) > LONGEST_ARGUMENTS;
    let ofTool = 1;
    const others = this.runs.filter(
      ({ tool, callId }) => callId !== run.callId && (tool !== run.tool || ofTool++ < MOST_PER_TOOL),
    );
    this.keep([tooLong ? { ...run, toolArguments: undefined, meta: undefined } : run, ...others].slice(0, MOST_RUNS));
  }

  clear(tool: string): void {
    this.keep(this.runs.filter((run) => run.tool !== tool));
  }

  flush(): void {
    if (!this.writing) return;
    clearTimeout(this.writing);
    this.writing = undefined;
    try {
      this.records.write(this.serverId, { runs: this.runs });
    } catch (error) {
      this.onTrouble(messageOf(error));
    }
  }

  close(): void {
    this.flush();
    this.closed = true;
  }

  remove(): void {
    this.close();
    this.records.remove(this.serverId);
  }

  private keep(runs: StoredRun[]): void {
    // A call that ends after its server was removed must not bring the file back.
    if (this.closed) return;
    this.known = runs;
    this.writing ??= setTimeout(() => this.flush(), WRITE_DELAY);
  }
}
