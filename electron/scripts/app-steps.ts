// A step that calls one of an App's own tools. Only the window can run an App.
import { Failure } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import type { JsonNode } from '../../shared/json.ts';
import type { StepView } from '../../shared/requests/views.ts';
import type { Step } from '../../shared/scripts.ts';
import { withNumbers } from '../../shared/tool-arguments.ts';
import { toolCall } from '../connections/call.ts';
import type { ServerRun } from '../connections/server-run.ts';
import { secretsInMessage } from '../secrets/password-fields.ts';
import { Placeholders } from '../secrets/placeholders.ts';
import { isOutsideReference } from './references.ts';

export const NEEDS_WINDOW = "Not run: it calls an App's tool, and an App runs only in the window.";

export interface AppTools {
  list: (signal: AbortSignal) => Promise<JsonNode[]>;
  /** Gives the whole reply, not masked, and its number in the capture. */
  call: (name: string, toolArguments: string, signal: AbortSignal) => Promise<{ text: string; entry: number }>;
}

/** Starts the view unless it is running, and waits until it has its step's result. */
export type OpenApp = (view: StepView, signal: AbortSignal) => Promise<AppTools>;

const holdsSecret = (json: string, masker: ServerRun['masker']): boolean =>
  masker.find(json) !== undefined || masker.maskByPlace(json) !== json;

export const NO_SECRET_FOR_APPS = 'A script gives an App no secret, since the App could show it or pass it on.';

/** The step's arguments as its App gets them. It sees hidden words masked, and its server gets them back whole. */
export async function argumentsForApp(
  app: AppTools,
  { step, written }: { step: Step; written: Step },
  { masker, placeholders }: ServerRun,
  signal: AbortSignal,
): Promise<string> {
  const tools = await app.list(signal);
  const names = tools.map((tool) => tool.get('name')?.string);
  const tool = tools[names.indexOf(step.subject)];
  const schema = tool?.get('inputSchema');
  const json = withNumbers(step.arguments, written.arguments, schema, isOutsideReference);
  masker.learn(secretsInMessage(toolCall(step.subject, json).params, [schema]));
  if (!tool)
    throw new Failure('protocol', `The App does not list ${step.subject}.`, {
      hint: `It lists ${clip(names.join(', '), 500) || 'no tools'}.`,
    });
  new Placeholders().resolve(written.arguments);
  if (holdsSecret(json, masker))
    throw new Failure('input', 'Nothing was sent: the arguments hold a secret.', { hint: NO_SECRET_FOR_APPS });
  const masked = masker.maskJson(json);
  placeholders.note('out', json, masked);
  return masked;
}

/** Puts hidden words back, so that a step is judged on stage as in its rehearsal. A secret stays a placeholder. */
export function replyFromApp(text: string, { masker, placeholders }: ServerRun): string {
  const restored = placeholders.restore(text);
  return holdsSecret(restored, masker) ? text : restored;
}
