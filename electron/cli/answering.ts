// A server's questions on the command line: answered from --answer, or else by whoever is at the terminal.
import { asFailure, Failure } from '../../shared/failure.ts';
import { JsonNode, jsonObject } from '../../shared/json.ts';
import { accepted, type Question } from '../../shared/questions.ts';
import type { Field } from '../../shared/schema/shape.ts';
import { encodeTyped, fieldsOf } from '../../shared/tool-arguments.ts';
import type { Answerer } from '../protocol/client-side.ts';
import { givenAnswers, refused, resultFor } from '../protocol/given-answers.ts';
import { pageWarning } from '../protocol/page-warning.ts';
import { isSecretArgument } from '../secrets/argument-secrets.ts';
import { describeMessages } from './describing.ts';
import type { Ask } from './prompts.ts';
import type { Terminal } from './terminal.ts';

/** Takes masked params. */
function describe(kind: Question['kind'], params: JsonNode): string {
  const text = (name: string): string => params.get(name)?.string ?? '';
  if (kind === 'form') return `[elicitation] ${text('message')}`;
  const lines =
    kind === 'url'
      ? [`[elicitation] ${text('message')}`, `Visit ${text('url')}`, pageWarning(text('url'))]
      : ['[sampling]', text('systemPrompt') && `system: ${text('systemPrompt')}`, describeMessages(params)];
  return lines.filter(Boolean).join('\n');
}

async function askField(field: Field, ask: Ask): Promise<string | undefined> {
  const { name, required, shape } = field;
  const { kind, choices, defaultValue } = shape;
  const facts = [choices.map(({ json }) => json).join(' | ') || kind, required && 'required']
    .filter(Boolean)
    .join(', ');
  const hidden = kind === 'string' && (shape.keyword('format')?.string === 'password' || isSecretArgument(name));
  for (let complaint = ''; ;) {
    const typed = await ask(`${complaint}${name} (${facts})${defaultValue ? ` [${defaultValue}]` : ''}: `, hidden);
    if (typed === '' && (!required || defaultValue)) return undefined;
    const { json, fault } = typed === '' ? { json: undefined, fault: 'is required' } : encodeTyped(field, typed);
    if (json !== undefined) return json;
    complaint = `${name} ${fault}.\n`;
  }
}

async function interview(question: Question, ask: Ask): Promise<string> {
  if (question.kind === 'sampling')
    return resultFor(question, (await ask("The model's reply (nothing rejects): ")) || 'decline');
  const prompt = question.kind === 'url' ? 'Have you visited it?' : 'Answer it?';
  const choice = (await ask(`${prompt} [y]es, [d]ecline, or Enter to cancel: `)).trim().toLowerCase();
  if (!choice.startsWith('y')) return refused(question, /^[dn]/.test(choice) ? 'decline' : 'cancel');
  const members: [string, string][] = [];
  for (const field of fieldsOf(question.params.get('requestedSchema'))) {
    const json = await askField(field, ask);
    if (json !== undefined) members.push([field.name, json]);
  }
  return accepted(question, jsonObject(members));
}

async function askAtTerminal(terminal: Terminal, question: Question, signal: AbortSignal): Promise<string> {
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new Failure('protocol', 'The server asked a question, and no answer was given.', {
      hint: 'Give one with --answer, or advertise less with --capabilities.',
    });
  const { prompting } = await import('./prompts.ts');
  return prompting((ask) => interview(question, (prompt, hidden) => ask(terminal.shown.mask(prompt), hidden)), signal);
}

/** `onFailure` hears of a question that could not be answered, which an older server would only be told of. */
export function terminalAnswerer(terminal: Terminal, answers: string[], onFailure: (why: Failure) => void): Answerer {
  const answer = givenAnswers(answers, (question, signal) => askAtTerminal(terminal, question, signal));
  let turn: Promise<unknown> = Promise.resolve();
  return (question, signal) => {
    const answering = turn.then(async () => {
      signal.throwIfAborted();
      terminal.note(describe(question.kind, JsonNode.of(terminal.shown.maskJson(question.params.raw))));
      return answer(question, signal);
    });
    turn = answering.catch((error: unknown) => {
      const failure = asFailure(error);
      if (!signal.aborted && !failure.details.rpc) onFailure(failure);
    });
    return answering;
  };
}
