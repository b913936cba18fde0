// What the window's checks ask of their worker.
import type { CheckProgress, Validation } from '../../shared/checks.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import type { RecordedServer } from '../capture/recorded-servers.ts';
import type { Checker } from './checker.ts';
import type { Listing } from './tool-diff.ts';
import { compile, type Compiled, dialectFor, isQuick, validate, validateOutput } from './validation.ts';

/** How long one job reads a backlog, so that other jobs get their turn. */
const SLICE = 100;
const MOST_COMPILED = 8;

interface ValidateJob {
  schema: string;
  json: string;
  /** `json` is a tool's whole result. */
  isResult?: boolean;
  revision?: string;
}

interface FollowJob {
  /** Absent for a capture that is looked at by itself. */
  serverId?: string;
  captureId: string;
  path: string;
  /** The one to check, of several in the capture. */
  recorded?: RecordedServer;
  dataFolder: string;
}

/** Each server's capture, and the one that was last looked at by itself. */
const followed = new Map<string | undefined, { subject: string; checker: Checker; saved?: Listing }>();

/** Many inputs are judged by the same few schemas. */
const compiledSchemas = new Map<string, Compiled>();

function compiledOnce(schema: string, revision: string | undefined): Compiled {
  const key = `${revision} ${schema}`;
  let compiled = compiledSchemas.get(key);
  if (compiled) return compiled;
  const rules = tryParseJson(schema);
  compiled = compile(rules, dialectFor(rules, revision));
  if (compiledSchemas.size === MOST_COMPILED) compiledSchemas.clear();
  compiledSchemas.set(key, compiled);
  return compiled;
}

export const JOBS = {
  async validate({ schema, json, isResult, revision }: ValidateJob): Promise<Validation> {
    const value = tryParseJson(json);
    const compiled = (): Compiled => compiledOnce(schema, revision);
    return isResult && isRecord(value)
      ? validateOutput(compiled, value, json.length)
      : validate(compiled, value, json.length, isQuick(schema, json));
  },

  async follow({
    serverId,
    captureId,
    path,
    recorded,
    dataFolder,
  }: FollowJob): Promise<CheckProgress & { warnings: string[] }> {
    const [{ Checker }, { Snapshots }] = await Promise.all([import('./checker.ts'), import('./snapshots.ts')]);
    const warnings: string[] = [];
    const snapshots = new Snapshots(dataFolder, (warning) => warnings.push(warning));
    let state = followed.get(serverId);
    const subject = JSON.stringify([captureId, recorded]);
    if (state?.subject !== subject) {
      const options =
        serverId === undefined ? { everyConnection: true, server: recorded } : { reference: snapshots.find(serverId) };
      followed.set(serverId, (state = { subject, checker: new Checker(path, options) }));
    }
    const { checker } = state;
    const behind = !checker.catchUp(SLICE);
    if (serverId !== undefined && checker.listing && checker.listing !== state.saved)
      snapshots.save(serverId, [...(state.saved = checker.listing).values()]);
    return { report: checker.report, behind, warnings };
  },

  async definitions({ serverId }: { serverId: string }): Promise<string[] | undefined> {
    const listing = followed.get(serverId)?.checker.listing;
    return listing && [...listing.values()];
  },
};

export type Jobs = typeof JOBS;
