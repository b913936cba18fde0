import * as z from 'zod';
import { GROUPS } from '../filter.ts';
import type { Limits } from '../limits.ts';
import { storedId } from '../profile.ts';
import {
  type CaptureFacts,
  type Detail,
  EXPORT_FORMATS,
  type Find,
  type MethodFigures,
  MOST_AT_ONCE,
  MOST_REPEATS,
  type Outline,
  type RowPage,
  type RowPlace,
  type Sending,
  type TextPage,
} from '../traffic.ts';
import { copied, locator, nothing, position, server } from './fields.ts';

const capture = z.object({ captureId: storedId });
const entry = capture.extend({ entry: position });
const view = capture.extend({ query: z.string().max(10_000), groups: z.array(z.enum(GROUPS)) });

export const TRAFFIC_REQUESTS = {
  /** Without `start`, the last rows. */
  getRows: view.extend({ start: position.optional(), count: position.max(500), chosen: position.optional() }),
  locateEntry: view.extend({ number: position }),
  getFigures: view,
  getNames: capture,
  listRecordedServers: capture,
  getDetail: entry,
  getComparable: entry,
  getOutline: locator.extend({ from: position }),
  getText: locator.extend({ page: position }),
  findInValue: locator.extend({ sought: z.string().min(1).max(1000), turn: z.int(), asText: z.boolean() }),
  copyValue: locator,
  pinEntry: capture.extend({ number: position, pinned: z.boolean() }),

  getDraft: entry,
  copyAsCommand: entry.extend({ program: z.enum(['curl', 'porthole']) }),
  sendMessage: server.extend({
    ...copied.shape,
    text: z.string(),
    exact: z.boolean(),
    times: z.int().min(1).max(MOST_REPEATS),
    concurrency: z.int().min(1).max(MOST_AT_ONCE),
  }),
  getSending: nothing,
  stopSending: nothing,

  /** Without a path, asks for one. */
  openCapture: z.object({ path: z.string().optional() }),
  exportCapture: view.extend({ format: z.enum(EXPORT_FORMATS) }),
  describeCapture: capture,
  keepCapture: capture.extend({ name: z.string().trim().max(200).optional(), pinned: z.boolean().optional() }),
  removeCapture: capture,
  startNewCapture: server,
  getLimits: nothing,
  setLimits: z.object({ nesting: z.string(), captureSize: z.string(), keptSize: z.string() }),
};

export interface TrafficResults {
  getRows: RowPage;
  locateEntry: RowPlace;
  getFigures: MethodFigures[];
  getNames: { methods: string[]; tools: string[] };
  listRecordedServers: string[];
  getDetail: Detail;
  /** An entry and its reply, laid out a value to a line. */
  getComparable: string;
  getOutline: Outline;
  getText: TextPage;
  findInValue: Find;
  getDraft: string;
  copyAsCommand: { masked: boolean };
  sendMessage: Sending;
  getSending: Sending | undefined;
  /** The name of the file, unless the user backed out. */
  exportCapture: string | undefined;
  describeCapture: CaptureFacts;
  getLimits: Limits;
}
