import * as z from 'zod';
import { type Profile, profileSchema } from '../profile.ts';
import type { AppState, Preview } from '../servers.ts';
import { nothing, server } from './fields.ts';

export const SERVER_REQUESTS = {
  getState: nothing,
  dismissNotices: nothing,
  addServer: z.object({ pasted: z.string().max(1_000_000) }),
  addDemo: z.object({ transport: z.enum(['stdio', 'http']) }),
  saveProfile: profileSchema,
  previewProfile: profileSchema,
  removeServer: server,
  /** `fresh` forgets a known session id; `sessionId` resumes that one. */
  connect: server.extend({
    sessionId: z.string().optional(),
    fresh: z.boolean().optional(),
    debug: z.boolean().optional(),
  }),
  disconnect: server,
  detach: server,
  dropStream: server,
  retryStreams: server,
  stopActivity: server,
  reviewServer: server,
  forgetSession: z.object({ sessionId: z.string() }),
  revealSecret: server.extend({ captureId: z.string(), name: z.string() }),
  copyText: z.object({ text: z.string() }),
  choosePath: z.object({ kind: z.enum(['file', 'folder']) }),
  openLink: z.object({ url: z.url({ protocol: /^https?$/, error: 'only http and https links are opened' }) }),
};

export interface ServerResults {
  getState: AppState;
  addServer: { serverId: string };
  addDemo: { serverId: string };
  /** As stored: typed secrets have become references. */
  saveProfile: Profile;
  previewProfile: Preview;
  revealSecret: string;
  choosePath: string | undefined;
}
