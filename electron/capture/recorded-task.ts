// What a capture tells of one task, in the 2025-11-25 form or that of the extension.
import { JsonNode, jsonObject, tryParseJson } from '../../shared/json.ts';
import { announcedTask } from '../../shared/tasks.ts';
import { RPC } from '../protocol/rpc-errors.ts';

export const RELATED_TASK = 'io.modelcontextprotocol/related-task';

/** The announced task, as it was written. */
export function announcementIn(method: string, result: JsonNode | undefined): JsonNode | undefined {
  const value = result && tryParseJson(result.raw);
  const task = announcedTask(method, value);
  return task && (task === value ? result : result?.get('task'));
}

function taskError(message: string): JsonNode {
  return JsonNode.of(JSON.stringify({ error: { code: RPC.internal, message } }));
}

export const CANCELLED = taskError('The task was cancelled.');

function without(object: JsonNode, name: string): Map<string, string> {
  return new Map([...object.members].flatMap(([key, value]) => (key === name ? [] : [[key, value.raw] as const])));
}

/** As the request would have been answered without a task. */
function unrelated(result: JsonNode): string {
  const meta = result.get('_meta');
  if (!meta?.get(RELATED_TASK)) return result.raw;
  const members = without(result, '_meta');
  if (meta.members.size > 1) members.set('_meta', jsonObject(without(meta, RELATED_TASK)));
  return jsonObject(members);
}

export class RecordedTask {
  readonly id: string;
  /** What it said of its work, and how many milliseconds after the request. */
  readonly remarks: { delay: number; text: string }[] = [];
  status = 'working';
  /** How often it was asked after and found at work. */
  polls = 0;
  /** Whether the outcome is a reply to tasks/result, or is inside the task. */
  private outcome: 'reply' | 'inside' | undefined;

  constructor(
    announced: JsonNode,
    readonly announcedAfter: number,
  ) {
    this.id = announced.get('taskId')?.string ?? '';
    this.noteState(announced, announcedAfter);
  }

  get hasOutcome(): boolean {
    return this.outcome !== undefined;
  }

  /** Takes a notification, or the reply to the method `asked`. Tells whether it was news of the task. */
  note(message: JsonNode, delay: number, asked: string | undefined): boolean {
    if (asked === 'tasks/result') {
      this.outcome = 'reply';
      return true;
    }
    const state = message.get(asked === undefined ? 'params' : 'result');
    if (!state?.get('status')) return false;
    this.noteState(state, delay);
    if (asked === 'tasks/get' && this.status === 'working') this.polls++;
    return true;
  }

  /** `last` is the last message that was news. */
  outcomeIn(last: JsonNode): JsonNode {
    const holder = this.outcome === 'inside' ? (last.get('result') ?? last.get('params')) : last;
    const [result, error] = this.outcome ? [holder?.get('result'), holder?.get('error')] : [];
    if (result) return JsonNode.of(jsonObject([['result', unrelated(result)]]));
    if (error) return JsonNode.of(jsonObject([['error', error.raw]]));
    if (this.status === 'cancelled') return CANCELLED;
    return taskError(`The task's result was not recorded. Its last known status is ${this.status}.`);
  }

  private noteState(state: JsonNode, delay: number): void {
    this.status = state.get('status')?.string ?? this.status;
    const text = state.get('statusMessage')?.string;
    if (text !== undefined && text !== this.remarks.at(-1)?.text) this.remarks.push({ delay, text });
    if (['completed', 'failed'].includes(this.status) && (state.get('result') ?? state.get('error')))
      this.outcome = 'inside';
  }
}
