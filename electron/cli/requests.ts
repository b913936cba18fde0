// list, call and request.
import { Failure } from '../../shared/failure.ts';
import { clip, formatSize, oneLine, table } from '../../shared/format.ts';
import { indentJson, JsonNode, jsonObjectProblem, withMembers } from '../../shared/json.ts';
import { encodeTyped, fieldsOf, untypedField } from '../../shared/tool-arguments.ts';
import { secretsInArguments } from '../connections/argument-secrets.ts';
import type { Reply, RequestOptions } from '../protocol/peer.ts';
import { type Listed, type ListKind, LISTS, type Session } from '../protocol/session.ts';
import { usageError } from './grammar/command.ts';
import { whileConnected } from './connected.ts';
import type { Context } from './planning.ts';
import { splitPair } from './target.ts';
import { EXIT, type Terminal } from './terminal.ts';

function jsonFlag(name: string, text: string | undefined): string | undefined {
  const problem = text === undefined ? undefined : jsonObjectProblem(text);
  if (problem) throw new Failure('options', `--${name} ${problem}.`);
  return text;
}

function showingProgress(terminal: Terminal, signal: AbortSignal): RequestOptions {
  return {
    signal,
    onProgress({ progress, total, message }) {
      const words = [progress, typeof total === 'number' && `of ${total}`, message].filter(
        (word) => typeof word === 'number' || typeof word === 'string',
      );
      terminal.note(terminal.shown.mask(`[progress] ${words.join(' ')}`));
    },
  };
}

async function findTool(session: Session, name: string | undefined, signal: AbortSignal): Promise<Listed | undefined> {
  return session.declares('tools')
    ? (await session.list('tools', { signal })).find(({ value }) => value.name === name)
    : undefined;
}

function resultOf({ text }: Reply): JsonNode {
  return JsonNode.of(text).get('result') ?? JsonNode.of('{}');
}

function describeBlock(block: JsonNode): string {
  const type = block.get('type')?.string;
  const data = block.get('data')?.string;
  if (type === 'text') return block.get('text')?.string ?? block.raw;
  if (data !== undefined)
    return `[${type}: ${block.get('mimeType')?.string}, ${formatSize(Buffer.byteLength(data, 'base64'))}; use --json for its data]`;
  return indentJson(block.raw);
}

function describeResult(result: JsonNode): string {
  const structured = result.get('structuredContent');
  const parts = result.get('content')?.items.map(describeBlock) ?? [];
  // Servers are told to repeat structured content as text; once is enough.
  const repeated = structured && parts.some((part) => part.replace(/\s/g, '') === structured.raw.replace(/\s/g, ''));
  return [...parts, ...(structured && !repeated ? [indentJson(structured.raw)] : [])].join('\n');
}

export function list(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const kind = Object.keys(LISTS).find((known): known is ListKind => known === invocation.operand);
  if (!kind) throw usageError(`list takes one of ${Object.keys(LISTS).join(', ')}.`);
  const { member, identity, capability } = LISTS[kind];
  return whileConnected(context, async (session, signal) => {
    const items = session.declares(capability) ? await session.list(kind, { signal }) : [];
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
      await terminal.write(
        table(items.map(({ value }) => [cell(value[identity]), clip(cell(value.description ?? value.title), 100)])),
      );
    return EXIT.fine;
  });
}

export function call(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, operand: name = '' } = invocation;
  const given = jsonFlag('args', flags.args) ?? '{}';
  const typed = (flags.arg ?? []).map((pair) => splitPair(pair, '=', '--arg takes NAME=VALUE.'));
  const twice = typed.find((pair, index) => typed.findIndex((other) => other.name === pair.name) !== index);
  if (twice) throw usageError(`--arg ${twice.name} is given twice. Give a list as JSON: ${twice.name}='["a","b"]'.`);
  return whileConnected(context, async (session, signal) => {
    const tool = typed.length > 0 || session.mirrorsHeaders ? await findTool(session, name, signal) : undefined;
    const fields = fieldsOf(tool?.exact().get('inputSchema'));
    const members = typed.map(({ name: key, value }): [string, string] => {
      const { json, fault } = encodeTyped(fields.find((field) => field.name === key) ?? untypedField(key), value);
      if (json === undefined)
        throw new Failure('options', `--arg ${key} ${fault}.`, { hint: 'To send it as it is, use --args.' });
      return [key, json];
    });
    const toolArguments = withMembers(given, new Map(members));
    terminal.secrets.learn(secretsInArguments(toolArguments));
    const reply = await session.callTool(name, toolArguments, tool, showingProgress(terminal, signal));
    const { raw } = resultOf(reply);
    const text = flags.json ? undefined : describeResult(JsonNode.of(terminal.shown.maskJson(raw)));
    if (text === '') terminal.note('The call finished with an empty result.');
    else await (text === undefined ? terminal.printJson(raw) : terminal.write(text));
    if (reply.result.isError !== true) return EXIT.fine;
    terminal.note(terminal.shown.mask(`porthole: ${name} reported an error.`));
    return EXIT.failed;
  });
}

export function request(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, operand: method = '' } = invocation;
  const params = jsonFlag('params', flags.params);
  return whileConnected(context, async (session, signal) => {
    terminal.secrets.learn(secretsInArguments(params ?? '{}'));
    if (method.startsWith('notifications/')) {
      await session.peer.notify(method, params);
      return EXIT.fine;
    }
    const node = JsonNode.of(params ?? '{}');
    const isCall = method === 'tools/call';
    const tool =
      isCall && session.mirrorsHeaders ? await findTool(session, node.get('name')?.string, signal) : undefined;
    const reply = await session.request(method, params, {
      ...(isCall ? showingProgress(terminal, signal) : { signal }),
      headers: session.headersFor(tool, node.get('arguments')),
    });
    const { raw } = resultOf(reply);
    await terminal.printJson(flags.json ? raw : indentJson(raw));
    return isCall && reply.result.isError === true ? EXIT.failed : EXIT.fine;
  });
}
