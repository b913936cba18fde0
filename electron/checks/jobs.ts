// What the window's checks ask of their worker.
import type { CheckReport, Validation } from '../../shared/checks.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import type { Checker } from './checker.ts';
import type { Listing } from './tool-diff.ts';
import { compile, type Compiled, dialectFor, validate, validateOutput } from './validation.ts';

/** How long one job reads a backlog, so that other jobs get their turn. */
const SLICE = 100;

interface Followed {
  captureId: string;
  checker: Checker;
  saved?: Listing;
}

interface FollowJob {
  serverId: string;
  captureId: string;
  path: string;
  dataFolder: string;
}

const followed = new Map<string, Followed>();

export const JOBS = {
  /** With `isResult`, `json` is a tool's whole result. */
  async validate({
    schema,
    json,
    isResult,
    revision,
  }: {
    schema: string;
    json: string;
    isResult?: boolean;
    revision?: string;
  }): Promise<Validation> {
    const [rules, value] = [tryParseJson(schema), tryParseJson(json)];
    const compiled = (): Compiled => compile(rules, dialectFor(rules, revision));
    return isResult && isRecord(value)
      ? validateOutput(compiled, value, json.length)
      : validate(compiled, value, json.length);
  },

  async follow({
    serverId,
    captureId,
    path,
    dataFolder,
  }: FollowJob): Promise<{ report: CheckReport; behind: boolean; warnings: string[] }> {
    const [{ Checker }, { Snapshots }] = await Promise.all([import('./checker.ts'), import('./snapshots.ts')]);
    const warnings: string[] = [];
    const snapshots = new Snapshots(dataFolder, (warning) => warnings.push(warning));
    let state = followed.get(serverId);
    if (state?.captureId !== captureId)
      followed.set(
        serverId,
        (state = { captureId, checker: new Checker(path, { reference: snapshots.find(serverId) }) }),
      );
    const { checker } = state;
    const behind = !checker.catchUp(SLICE);
    if (checker.listing && checker.listing !== state.saved)
      snapshots.save(serverId, [...(state.saved = checker.listing).values()]);
    return { report: checker.report, behind, warnings };
  },

  async definitions({ serverId }: { serverId: string }): Promise<string[] | undefined> {
    const listing = followed.get(serverId)?.checker.listing;
    return listing && [...listing.values()];
  },
};

export type Jobs = typeof JOBS;
