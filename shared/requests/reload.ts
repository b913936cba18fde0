import * as z from 'zod';
import type { ReloadState } from '../reload.ts';
import { server } from './fields.ts';

const rerun = server.extend({ key: z.string() });

export const RELOAD_REQUESTS = {
  getReload: server,
  /** Switches reloading on, and allows the build. */
  setReloadOptions: server.extend({ paths: z.array(z.string()), build: z.string() }),
  /** `build` is the command that the user was shown. */
  allowBuild: server.extend({ build: z.string() }),
  markCall: server.extend({ name: z.string(), toolArguments: z.string(), meta: z.string().optional() }),
  setMarked: rerun.extend({ marked: z.boolean() }),
  acceptRerun: rerun,
  ignoreValue: rerun.extend({ path: z.string(), ignored: z.boolean() }),
  rerunCalls: server,
  saveReruns: server,
};

export interface ReloadResults {
  getReload: ReloadState;
  /** The new script's id. */
  saveReruns: string;
}
