import * as z from 'zod';
import { GROUPS } from '../filter.ts';
import { storedId } from '../profile.ts';
import type { Detail, Outline, RowPage, RowPlace, TextPage } from '../traffic.ts';
import { locator, nothing, position } from './fields.ts';

const view = z.object({ captureId: storedId, query: z.string().max(10_000), groups: z.array(z.enum(GROUPS)) });

export const TRAFFIC_REQUESTS = {
  /** Without `start`, the last rows. */
  getRows: view.extend({ start: position.optional(), count: position.max(500) }),
  locateEntry: view.extend({ number: position }),
  getDetail: z.object({ captureId: storedId, entry: position }),
  getOutline: locator.extend({ from: position }),
  getText: locator.extend({ page: position }),
  copyValue: locator,
  chooseCapture: nothing,
};

export interface TrafficResults {
  getRows: RowPage;
  locateEntry: RowPlace;
  getDetail: Detail;
  getOutline: Outline;
  getText: TextPage;
}
