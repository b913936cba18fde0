// ask: a model answers one prompt with a server's tools.
import {
  type CallItem,
  type ChatItem,
  describeTokens,
  MASKED_SINCE,
  PROVIDER_NAMES,
  type SentRequest,
} from '../../shared/chat.ts';
import { Failure } from '../../shared/failure.ts';
import { compactJson, jsonObject, JsonNode, jsonObjectProblem } from '../../shared/json.ts';
import { nearName } from '../../shared/near-name.ts';
import { makeCall, toolCall } from '../connections/call.ts';
import { currentMachine } from '../environment/machine.ts';
import { Conversation } from '../models/conversation.ts';
import { type Endpoint, endpointOf, namedModel } from '../models/endpoint.ts';
import { whileConnected } from './connected.ts';
import { usageError } from './grammar/command.ts';
import type { Context } from './planning.ts';
import { resultOf } from './printing.ts';
import { prompting } from './prompts.ts';
import { EXIT, type Terminal } from './terminal.ts';

function endpointIn({ invocation: { flags } }: Context): Endpoint {
  const provider = PROVIDER_NAMES.find((name) => name === flags['model-provider']);
  if (flags.model === undefined) throw usageError('ask needs --model NAME.');
  if (flags['model-provider'] !== undefined && !provider)
    throw usageError(`--model-provider takes one of ${PROVIDER_NAMES.join(', ')}.`);
  const named = namedModel({ name: flags.model, provider, url: flags['model-url'], key: flags['model-key'] });
  return endpointOf(named, currentMachine());
}

const describeCall = ({ tool, toolArguments }: CallItem): string =>
  `${tool} ${jsonObjectProblem(toolArguments) ? JSON.stringify(toolArguments) : compactJson(toolArguments)}`;

/** With `streams`, replies go to stdout line by line as they come. */
function progressPrinter(terminal: Terminal, streams: boolean): (item: ChatItem) => void {
  let printed = 0;
  return (item) => {
    if (item.kind === 'call' && item.status !== 'waiting' && item.status !== 'running')
      terminal.note(`[${item.status}] ${describeCall(item)}${item.problem ? `: ${item.problem.message}` : ''}`);
    if (item.kind !== 'reply' || !streams) return;
    const end = item.done ? item.text.length : item.text.lastIndexOf('\n') + 1;
    if (end > printed) void terminal.write(item.text.slice(printed, end));
    printed = item.done ? 0 : end;
  };
}

function callAsJson({ tool, toolArguments, status }: CallItem): string {
  return jsonObject([
    ['tool', JSON.stringify(tool)],
    ['arguments', jsonObjectProblem(toolArguments) ? JSON.stringify(toolArguments) : toolArguments],
    ['status', JSON.stringify(status)],
  ]);
}

/** Not an error, since a server may add a tool later. */
function checkAllowed(allowed: string[], tools: JsonNode[], terminal: Terminal): void {
  const names = tools.flatMap((tool) => tool.get('name')?.string ?? []);
  for (const name of allowed.filter((given) => !names.includes(given))) {
    const near = nearName(name, names);
    terminal.note(
      `porthole: --allow-tool names ${name}, which the server does not list.${near ? ` Did you mean ${near}?` : ''}`,
    );
  }
}

/** A model may put a failed call right by trying again, and one that the user refused is no failure. */
function toolsThatFailed(calls: CallItem[]): string[] {
  const succeeded = new Set(calls.filter(({ status }) => status === 'done').map(({ tool }) => tool));
  const failed = calls.filter(({ status, tool }) => status !== 'refused' && !succeeded.has(tool));
  return [...new Set(failed.map(({ tool }) => tool))];
}

export function ask(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, operand: prompt = '' } = invocation;
  if (!prompt.trim()) throw usageError('The prompt is empty.');
  const endpoint = endpointIn(context);
  if (endpoint.key) terminal.secrets.learn([endpoint.key]);
  const streams = process.stdout.isTTY && !flags.json;
  return whileConnected(context, [], async (run, signal) => {
    const listTools = async (): Promise<JsonNode[]> =>
      run.session.declares('tools') ? (await run.session.list('tools', { signal })).map((tool) => tool.exact()) : [];
    if (flags['allow-tool']) checkAllowed(flags['allow-tool'], await listTools(), terminal);
    const unasked: string[] = [];
    const printProgress = progressPrinter(terminal, streams);
    const unshown: SentRequest[] = [];
    // A request is printed once its reply is in, whose calls may show that it holds a password.
    const showSent = (): void => {
      for (const request of unshown.splice(0)) {
        const { url, body, maskedSince } = conversation.secrets.maskSent(request);
        terminal.note(`[sent] POST ${url} ${body}`);
        if (maskedSince) terminal.note(`[sent] ${MASKED_SINCE}`);
      }
    };
    const conversation: Conversation = new Conversation({
      known: () => Promise.resolve(terminal.secrets.known()),
      learn: (secrets) => terminal.secrets.learn(secrets),
      servers: async () => [{ id: '', name: 'the server', tools: await listTools() }],
      async approve(item) {
        if (flags.yes || flags['allow-tool']?.includes(item.tool)) return true;
        if (process.stdin.isTTY) {
          terminal.note(`The model wants to call ${describeCall(item)}`);
          return /^y(es)?$/i.test((await prompting((question) => question('Make the call? [y/N] '), signal)).trim());
        }
        unasked.push(item.tool);
        return false;
      },
      call: async ({ name }, json) => ({ result: resultOf(await makeCall(run, toolCall(name, json), { signal })) }),
      sent(request) {
        if (flags['show-sent']) unshown.push(request);
        return 0;
      },
      changed(item) {
        printProgress(item);
        if (item.kind === 'reply' && item.done) showSent();
      },
    });
    const { text, problem } = await conversation.send(prompt, endpoint, signal);
    signal.throwIfAborted();
    const { items } = conversation;
    const tokens = items.flatMap((item) => (item.kind === 'reply' && item.tokens ? [item.tokens] : []));
    const calls = items.filter((item) => item.kind === 'call');
    if (flags.json)
      await terminal.printJson(
        `{"answer":${JSON.stringify(text)},"calls":[${calls.map(callAsJson).join(',')}],"tokens":${JSON.stringify(tokens)}}`,
      );
    else if (text && !streams) await terminal.write(text);
    if (tokens.length > 0) terminal.note(`[model] ${describeTokens(tokens)}`);
    if (problem) throw new Failure(problem.code, problem.message, { hint: problem.hint, evidence: problem.evidence });
    const failed = toolsThatFailed(calls);
    if (failed.length > 0) terminal.note(`porthole: No call of ${failed.join(', ')} succeeded.`);
    if (unasked.length === 0) return failed.length > 0 ? EXIT.failed : EXIT.fine;
    terminal.note(`porthole: ${[...new Set(unasked)].join(', ')} was not called: there is no terminal to ask at.`);
    terminal.note('Allow it with --allow-tool NAME, or every call with --yes.');
    return EXIT.failed;
  });
}
