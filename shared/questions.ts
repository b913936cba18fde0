// What a server asks of a person, and the results that answer it.
import { JsonNode, withMembers } from './json.ts';

export interface Question {
  /** The first two are elicitation's modes. */
  kind: 'form' | 'url' | 'sampling';
  params: JsonNode;
  /** The timeline's entry that brought it, and where in that message. Absent when an error brought it. */
  source?: { entry: number; path: string[] };
}

/** `content`, with the form's defaults for the fields that it leaves out. */
function withDefaults(params: JsonNode, content = '{}'): string {
  const given = JsonNode.of(content).members;
  const defaults = Array.from(params.get('requestedSchema', 'properties')?.members ?? []).flatMap(([name, field]) => {
    const value = field.get('default');
    return value && !given.has(name) ? [[name, value.raw] as const] : [];
  });
  return withMembers(content, new Map(defaults));
}

/** The result that accepts an elicitation. A form's defaults fill in what `content` leaves out. */
export function accepted({ kind, params }: Question, content?: string): string {
  return kind === 'form' ? `{"action":"accept","content":${withDefaults(params, content)}}` : '{"action":"accept"}';
}

/** Without `model`, a person's words in the place of a model's. */
export function sampledText(text: string, model = 'manual'): string {
  return JSON.stringify({ role: 'assistant', content: { type: 'text', text }, model, stopReason: 'endTurn' });
}
/** A question as the window sees it. */
export interface ShownQuestion {
  kind: Question['kind'];
  /** Masked JSON text. A sampling request's messages are left out, and are read from `source`. */
  params: string;
  source?: { captureId: string; entry: number; path: string[] };
  page?: {
    url: string;
    /** Absent when it cannot be opened. */
    host?: string;
    warning?: string;
    /** Accepting sends the request again, so the user has to be done with the page first. */
    awaited: boolean;
  };
}
