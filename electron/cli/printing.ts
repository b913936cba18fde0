// What the commands that send requests share: their arguments, their progress and their results.
import { readFileSync } from 'node:fs';
import { Failure } from '../../shared/failure.ts';
import { JsonNode, jsonObject, jsonObjectProblem, tryParseJson } from '../../shared/json.ts';
import { decodeText } from '../base/user-text.ts';
import type { Reply } from '../protocol/peer.ts';
import type { TaskOptions } from '../protocol/tasks.ts';
import { StreamMasker } from '../secrets/stream-masker.ts';
import { usageError } from './grammar/command.ts';
import { splitPair } from './grammar/settings.ts';
import type { Context } from './planning.ts';
import type { Terminal } from './terminal.ts';

export function jsonFlag(name: string, given: string | undefined): string | undefined {
  const text = given === '-' ? decodeText(readFileSync(0)).trim() : given;
  const problem = text === undefined ? undefined : jsonObjectProblem(text);
  if (problem) throw new Failure('input', `--${name} ${problem}.`);
  return text;
}

/** The values of --arg, as typed. */
export function typedArguments({ invocation: { flags } }: Context): Map<string, string> {
  const typed = new Map<string, string>();
  for (const pair of flags.arg ?? []) {
    const { name, value } = splitPair(pair, '=', '--arg takes NAME=VALUE.');
    if (name === '') throw usageError('--arg takes NAME=VALUE.');
    if (typed.has(name)) throw usageError(`--arg ${name} is given twice. Give a list as JSON: ${name}='["a","b"]'.`);
    typed.set(name, value);
  }
  return typed;
}

/** A typed value may be JSON or plain text. Which it is meant as is not known until its schema is. */
export function asJson(text: string): string {
  return /^\s*[{[]/.test(text) && tryParseJson(text) !== undefined ? text : JSON.stringify(text);
}

/** The command's own words, such as a URI with a password, and its `--arg` values, as JSON to search for secrets. */
export function typedWords(context: Context): string[] {
  const values = Array.from(typedArguments(context), ([name, text]) => [name, asJson(text)] as const);
  return [JSON.stringify({ uri: context.invocation.operands }), jsonObject(values)];
}

export function showingProgress(terminal: Terminal, signal: AbortSignal): TaskOptions {
  let last = '';
  const messages = new StreamMasker(terminal.shown);
  const note = (label: string, words: unknown[]): void => {
    const line = `[${label}] ${words.filter((word) => typeof word === 'number' || typeof word === 'string').join(' ')}`;
    if (line !== last) terminal.note(terminal.shown.mask((last = line)));
  };
  return {
    signal,
    onProgress: ({ progress, total, message }) =>
      note('progress', [
        progress,
        typeof total === 'number' && `of ${total}`,
        typeof message === 'string' && messages.maskSaid(message),
      ]),
    onTask: ({ taskId, status, statusMessage }) =>
      note('task', [taskId, status, typeof statusMessage === 'string' && messages.maskSaid(statusMessage)]),
  };
}

export function resultOf({ text }: Pick<Reply, 'text'>): JsonNode {
  return JsonNode.of(text).get('result') ?? JsonNode.of('{}');
}

/** As sent with --json, and otherwise in the words of `describe`. */
export async function printResult(
  { invocation, terminal }: Context,
  reply: Reply,
  describe: (masked: JsonNode) => string,
): Promise<void> {
  // The masker has just read the whole reply for the capture, and need not read it again.
  const masked = resultOf({ text: terminal.shown.maskJson(reply.text) });
  if (invocation.flags.json) return terminal.writeJson(masked.raw);
  const text = describe(masked);
  if (text === '') terminal.note('The call finished with an empty result.');
  else await terminal.write(text);
}
