// list, call, task and request.
import { cacheHintIn, describeCacheHint } from '../../shared/catalog.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { clip, oneLine, table } from '../../shared/format.ts';
import { followPath } from '../../shared/json-paths.ts';
import { indentJson, isRecord, JsonNode, withMembers } from '../../shared/json.ts';
import { encodeTyped, fieldsOf, untypedField } from '../../shared/tool-arguments.ts';
import { makeCall, prepareCall, toolCall } from '../connections/call.ts';
import type { ServerRun } from '../connections/server-run.ts';
import type { Reply } from '../protocol/peer.ts';
import { type ListKind, LISTS } from '../protocol/session.ts';
import { cancelTask, followTask, taskIn } from '../protocol/tasks.ts';
import { whileConnected } from './connected.ts';
import { describeResult } from './describing.ts';
import { FailingLines } from './failing-lines.ts';
import { usageError } from './grammar/command.ts';
import { splitPair } from './grammar/settings.ts';
import type { Context } from './planning.ts';
import { jsonFlag, printResult, resultOf, showingProgress, typedArguments, typedWords } from './printing.ts';
import { refuseUnusablePath, saveResult } from './saving.ts';
import { failWithSuggestion, suggestionFor } from './suggesting.ts';
import { EXIT } from './terminal.ts';

function summaryOf({
  description,
  title,
  status,
  frontmatter,
  name,
  uri,
  uriTemplate,
}: Record<string, unknown>): unknown {
  return (
    description ?? title ?? status ?? (isRecord(frontmatter) ? frontmatter.description : (uri ?? uriTemplate) && name)
  );
}

function noteVerdict({ round, terminal }: Context, name: string, result: JsonNode | undefined): void {
  const verdict = round?.compare(name, result);
  if (verdict) terminal.note(`[reload] ${verdict}`);
}

async function printToolResult(context: Context, reply: Reply, name: string): Promise<number> {
  const { save } = context.invocation.flags;
  if (save === undefined || reply.result.isError === true) await printResult(context, reply, describeResult);
  else
    await saveResult(context.terminal, resultOf(reply), save).catch(async (error: unknown) => {
      // The tool has run, so its result must not be lost.
      await context.terminal.printJson(resultOf(reply).raw);
      throw error;
    });
  noteVerdict(context, name, resultOf(reply));
  if (reply.result.isError !== true) return EXIT.fine;
  context.terminal.note(context.terminal.shown.mask(`porthole: ${name} reported an error.`));
  return EXIT.failed;
}

export function list(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const kind = Object.keys(LISTS).find((known): known is ListKind => known === invocation.operand);
  if (!kind) throw usageError(`list takes one of ${Object.keys(LISTS).join(', ')}.`);
  const { member, identity, capability } = LISTS[kind];
  return whileConnected(context, [], async ({ session }, signal) => {
    if (kind === 'tasks' && session.modern)
      throw new Failure('protocol', `Tasks cannot be listed in ${session.details.negotiatedProtocolVersion}.`, {
        hint: 'Keep the id that call --detach prints, and give it to porthole task.',
      });
    const hints = new Set<string | undefined>();
    const onPage = ({ result }: Reply): unknown => hints.add(describeCacheHint(cacheHintIn(result)));
    const items = session.declares(capability) ? await session.list(kind, { signal, onPage }) : [];
    for (const hint of hints) if (hint) terminal.note(`[cache] ${hint}`);
    if (items.length === 0)
      terminal.note(
        session.declares(capability)
          ? `The server lists no ${kind}.`
          : `The server does not declare the ${capability} capability.`,
      );
    const cell = (text: unknown): string => (typeof text === 'string' ? oneLine(terminal.shown.mask(text)) : '');
    if (invocation.flags.json)
      await terminal.printJson(`{"${member}":[${items.map((item) => item.exact().raw).join(',')}]}`);
    else if (items.length > 0)
      await terminal.write(table(items.map(({ value }) => [cell(value[identity]), clip(cell(summaryOf(value)), 100)])));
    return EXIT.fine;
  });
}

function metaOf(flags: string[]): string {
  const members = flags.flatMap((flag): [string, string][] => {
    if (/^\s*[{[]/.test(flag))
      return Array.from(JsonNode.of(jsonFlag('meta', flag) ?? '{}').members, ([name, { raw }]) => [name, raw]);
    const complaint = '--meta takes a JSON object, or NAME=VALUE.';
    const { name, value } = splitPair(flag, '=', complaint);
    if (name === '') throw usageError(complaint);
    return [[name, JSON.stringify(value)]];
  });
  return withMembers('{}', new Map(members));
}

export async function call(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, operand: name = '' } = invocation;
  const given = jsonFlag('args', flags.args) ?? '{}';
  const typed = typedArguments(context);
  const meta = flags.meta && metaOf(flags.meta);
  refuseUnusablePath(flags.save);
  let errorText = '';
  const work = async (run: ServerRun, signal: AbortSignal): Promise<number> => {
    const { session } = run;
    const tool = typed.size > 0 ? await session.findTool(name, signal) : undefined;
    const fields = fieldsOf(tool?.exact().get('inputSchema'));
    const members = Array.from(typed, ([key, value]): [string, string] => {
      const { json, fault } = encodeTyped(fields.find((field) => field.name === key) ?? untypedField(key), value);
      if (json === undefined)
        throw new Failure('input', `--arg ${key} ${fault}.`, { hint: 'To send it as it is, use --args.' });
      return [key, json];
    });
    const toolArguments = withMembers(given, new Map(members));
    const { task: asTask, detach } = flags;
    const options = { ...showingProgress(terminal, signal), asTask: asTask ?? detach, detach };
    const named = { session, kind: 'tools', name, signal } as const;
    const reply = await makeCall(run, { ...toolCall(name, toolArguments, meta), tool }, options).catch(
      (error: unknown) => {
        errorText = messageOf(error);
        if (!signal.aborted) noteVerdict(context, name, undefined);
        return failWithSuggestion(error, named);
      },
    );
    const started = taskIn(reply, session.modern);
    if (started) {
      await printResult(context, reply, () => terminal.shown.mask(started.taskId));
      return EXIT.fine;
    }
    const status = await printToolResult(context, reply, name);
    if (status === EXIT.failed) errorText = followPath(resultOf(reply), ['content', 0, 'text'])?.string ?? '';
    const suggestion = status === EXIT.failed && (await suggestionFor(named));
    if (suggestion) terminal.note(terminal.shown.mask(suggestion));
    return status;
  };
  const failingLines = new FailingLines(terminal);
  const exit = await whileConnected(context, [given, meta ?? '{}', ...typedWords(context)], work, failingLines);
  if (!flags.reload) await failingLines.suggestReload(errorText);
  return exit;
}

export function task(context: Context): Promise<number> {
  const [action, taskId = ''] = context.invocation.operands;
  if (action !== 'get' && action !== 'result' && action !== 'cancel')
    throw usageError('task takes one of get, result, cancel, and then the id.');
  return whileConnected(context, [], async ({ session }, signal) => {
    if (action === 'result') {
      const options = { ...showingProgress(context.terminal, signal), keepTask: true };
      return printToolResult(context, await followTask(session, { taskId }, options), 'The task');
    }
    const reply = await (action === 'cancel'
      ? cancelTask(session, taskId, { signal })
      : session.request('tasks/get', JSON.stringify({ taskId }), { signal }));
    await printResult(context, reply, ({ raw }) => indentJson(raw));
    return EXIT.fine;
  });
}

export function request(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, operand: method = '' } = invocation;
  const params = jsonFlag('params', flags.params);
  return whileConnected(context, params ? [params] : [], async (run, signal) => {
    const prepared = await prepareCall(run, { method, params, asWritten: true }, signal);
    if (method.startsWith('notifications/')) {
      await run.session.peer.notify(method, prepared.params);
      return EXIT.fine;
    }
    const isCall = method === 'tools/call';
    const reply = await prepared.send(isCall ? showingProgress(terminal, signal) : { signal });
    const { raw } = resultOf(reply);
    await terminal.printJson(flags.json ? raw : indentJson(raw));
    return isCall && reply.result.isError === true ? EXIT.failed : EXIT.fine;
  });
}
