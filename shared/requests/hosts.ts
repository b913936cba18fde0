import * as z from 'zod';
import {
  CONFIG_HOSTS,
  type ConfigChange,
  type ConfigExport,
  type ConfigPreview,
  type MachineReport,
} from '../configs.ts';
import type { ConfigInput } from '../origin.ts';
import { REPORT_FORMATS } from '../reports.ts';
import { nothing, server } from './fields.ts';

/** With neither a file nor a text, every config on this machine. */
const source = z.object({ file: z.string().optional(), text: z.string().max(10_000_000).optional() });
const exported = server.extend({ host: z.enum(CONFIG_HOSTS), least: z.boolean().optional() });
/** Without a file, the user's config of that host. */
const addition = exported.extend({ file: z.string().optional() });

export type ImportSource = z.output<typeof source>;

export const HOST_REQUESTS = {
  previewImport: source,
  importServers: source.extend({ keys: z.array(z.string()) }),
  getOpenInputs: server,
  answerInputs: server.extend({ answers: z.array(z.tuple([z.string(), z.string()])) }),
  exportServer: exported,
  saveExport: exported,
  previewAddition: addition,
  addToConfig: addition.extend({ token: z.string() }),
  auditMachine: nothing,
  saveMachineReport: z.object({ format: z.enum(REPORT_FORMATS) }),
};

export interface HostResults {
  previewImport: ConfigPreview[];
  importServers: { serverIds: string[] };
  getOpenInputs: ConfigInput[];
  exportServer: ConfigExport;
  /** Where it was saved, unless the user backed out. */
  saveExport: string | undefined;
  previewAddition: ConfigChange;
  auditMachine: MachineReport;
  saveMachineReport: string | undefined;
}
