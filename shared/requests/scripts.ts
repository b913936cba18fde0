import * as z from 'zod';
import type { PlainPart } from '../plain-result.ts';
import { storedId } from '../profile.ts';
import type { Section } from '../reports.ts';
import type { OfferedValue, RunState, ScriptSummary, ShownScript } from '../scripts.ts';
import { modelSettings } from './chat.ts';
import { copied, nothing, position, server } from './fields.ts';

const script = z.object({ scriptId: storedId });
const step = script.extend({ key: z.string() });

/** A field that is left out stays as it is, and an empty one is removed. */
const stepChanges = z
  .object({
    title: z.string(),
    note: z.string(),
    speakerNotes: z.string(),
    id: z.string(),
    subject: z.string(),
    arguments: z.string(),
    meta: z.string(),
    /** JSON, in the shape that the file has. */
    expect: z.string(),
  })
  .partial();

const scriptEdit = z.discriminatedUnion('action', [
  z.object({ action: z.literal('describe'), title: z.string(), hide: z.array(z.string()) }),
  z.object({ action: z.literal('change'), index: position, changes: stepChanges }),
  z.object({ action: z.literal('move'), index: position, to: position }),
  z.object({ action: z.literal('remove'), index: position }),
  z.object({ action: z.literal('add slide'), index: position }),
  z.object({ action: z.literal('undo') }),
]);
export type ScriptEdit = z.output<typeof scriptEdit>;

/** What the notes window shows. Its texts are those of the run, and so masked as for the audience. */
const speakerView = z.object({
  place: z.string(),
  status: z.string(),
  title: z.string(),
  note: z.string().optional(),
  speakerNotes: z.string().optional(),
  /** The next step's title. */
  next: z.string().optional(),
  showsTraffic: z.boolean().optional(),
  startedAt: z.number(),
});
export type SpeakerView = z.output<typeof speakerView>;

export const SCRIPT_REQUESTS = {
  listScripts: nothing,
  getScript: script,
  /** Asks for the file when no path is given. It starts nothing. */
  openScript: z.object({ path: z.string().optional() }),
  openTour: nothing,
  trustScript: script.extend({ version: z.string() }),
  editScript: script.extend({ version: z.string(), edit: scriptEdit }),
  /** Without a script, into a new one. `params` is JSON. With `variables`, its `uri` is a template. */
  saveCall: server.extend({
    ...copied.shape,
    scriptId: storedId.optional(),
    title: z.string(),
    method: z.string(),
    params: z.string(),
    variables: z.array(z.tuple([z.string(), z.string()])).optional(),
  }),
  moveScript: script,
  removeScript: script,
  addScriptServers: script,
  listOfferedValues: step,

  getRun: nothing,
  /** For a step that asked for a list, by `method`. */
  getListing: z.object({ captureId: storedId, entry: position, method: z.string() }),
  runScript: script.extend({ purpose: z.enum(['rehearsal', 'check']) }),
  runStep: step.extend({ source: z.enum(['live', 'recorded', 'recorded at once']) }),
  /** Consents to no sandbox for the step's server. */
  allowUnconfined: step,
  startPresenting: script.extend({ live: z.boolean() }),
  endRun: nothing,
  /** Without a view, the notes window closes. */
  setSpeakerView: z.object({ view: speakerView.optional() }),
  toggleNotes: nothing,
  /** These two are all that the notes window may ask. */
  getSpeakerView: nothing,
  pressPresenterKey: z.object({ key: z.string().max(32) }),
  chooseRehearsal: script,
  compareRehearsals: script,
  /** Asks for the other capture. */
  compareCapture: z.object({ captureId: storedId }),
  replayCapture: z.object({ captureId: storedId, server: z.string().optional(), atOnce: z.boolean() }),

  /** Each step is a message of a chat, with the call that it led to. */
  saveChat: z.object({
    model: modelSettings.extend({ key: z.string().optional() }),
    steps: z
      .array(
        server.extend({
          prompt: z.string(),
          tool: z.string(),
          toolArguments: z.string(),
          answers: z.array(z.string()),
        }),
      )
      .min(1),
    /** The servers whose tools the model could choose from. */
    offered: z.array(z.string()),
  }),
};

export interface Comparison {
  verdict: string;
  sections: Section[];
}

export interface ScriptResults {
  listScripts: ScriptSummary[];
  getScript: ShownScript;
  /** These give the script's id. */
  openScript: string | undefined;
  openTour: string;
  saveCall: string;
  listOfferedValues: OfferedValue[];
  getRun: RunState | undefined;
  getSpeakerView: SpeakerView | undefined;
  /** Absent if the result holds no such list. */
  getListing: PlainPart[] | undefined;
  compareRehearsals: Comparison;
  compareCapture: Comparison | undefined;
}
