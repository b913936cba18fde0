// read, prompt, complete, skill and info.
import { cacheHintIn, describeCacheHint, SKILL_CHECKS } from '../../shared/catalog.ts';
import { oneLine, table } from '../../shared/format.ts';
import { JsonNode, withMembers } from '../../shared/json.ts';
import { expandTemplate, templateVariables } from '../../shared/uri-template.ts';
import { makeCall, promptCall, resourceCall } from '../connections/call.ts';
import { completionsIn, requestCompletions } from '../protocol/completion.ts';
import type { Reply } from '../protocol/peer.ts';
import { getSkill, readSkillFile } from '../protocol/skills.ts';
import { whileConnected } from './connected.ts';
import { describeContents, describeMessages } from './describing.ts';
import { usageError } from './grammar/command.ts';
import type { Context } from './planning.ts';
import { jsonFlag, printResult, resultOf, showingProgress, typedArguments, typedWords } from './printing.ts';
import { refuseUnusablePath, saveResult } from './saving.ts';
import { failWithSuggestion } from './suggesting.ts';
import { EXIT } from './terminal.ts';

async function deliverContents(context: Context, reply: Reply): Promise<number> {
  const { save } = context.invocation.flags;
  const hint = describeCacheHint(cacheHintIn(reply.result));
  if (hint) context.terminal.note(`[cache] ${hint}`);
  await (save === undefined
    ? printResult(context, reply, describeContents)
    : saveResult(context.terminal, resultOf(reply), save));
  return EXIT.fine;
}

export function read(context: Context): Promise<number> {
  const { operand: template = '' } = context.invocation;
  const typed = typedArguments(context);
  const variables = templateVariables(template);
  const stranger = [...typed.keys()].find((given) => !variables.some(({ name }) => name === given));
  const missing = variables.find(({ name, required }) => required && !typed.has(name));
  if (stranger) throw usageError(`The URI has no {${stranger}} for --arg ${stranger} to fill in.`);
  if (missing) throw usageError(`The template needs --arg ${missing.name}=VALUE.`);
  refuseUnusablePath(context.invocation.flags.save);
  const call = resourceCall(expandTemplate(template, typed));
  return whileConnected(context, typedWords(context), async (run, signal) =>
    deliverContents(context, await makeCall(run, call, showingProgress(context.terminal, signal))),
  );
}

export function skill(context: Context): Promise<number> {
  const [uri = '', file] = context.invocation.operands;
  refuseUnusablePath(context.invocation.flags.save);
  return whileConnected(context, typedWords(context), async ({ session }, signal) => {
    const reply = await readSkillFile(session, await getSkill(session, uri, { signal }), file, { signal });
    if (reply.checked !== 'digest') context.terminal.note(SKILL_CHECKS[reply.checked]);
    return deliverContents(context, reply);
  });
}

export function prompt(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const typed = Array.from(typedArguments(context), ([key, value]) => [key, JSON.stringify(value)] as const);
  const promptArguments = withMembers(jsonFlag('args', invocation.flags.args) ?? '{}', new Map(typed));
  const { operand: name = '' } = invocation;
  const call = promptCall(name, promptArguments);
  return whileConnected(context, [call.params], async (run, signal) => {
    const named = { session: run.session, kind: 'prompts', name, signal } as const;
    const reply = await makeCall(run, call, showingProgress(terminal, signal)).catch((error: unknown) =>
      failWithSuggestion(error, named),
    );
    await printResult(context, reply, describeMessages);
    return EXIT.fine;
  });
}

export function complete(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const [key = '', argument = ''] = invocation.operands;
  const typed = typedArguments(context);
  const kind = templateVariables(key).length > 0 ? 'templates' : 'prompts';
  return whileConnected(context, typedWords(context), async ({ session }, signal) => {
    const reply = await requestCompletions(session, { kind, key }, argument, typed, { signal });
    const { values, more } = completionsIn(reply);
    if (invocation.flags.json) await terminal.printJson(resultOf(reply).raw);
    else if (values.length === 0) terminal.note('The server suggests nothing.');
    else await terminal.write(values.map((value) => oneLine(terminal.shown.mask(value))).join('\n'));
    if (more) terminal.note('The server has more.');
    return EXIT.fine;
  });
}

export function info(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  return whileConnected(context, [], async ({ session: { description } }) => {
    if (invocation.flags.json) {
      await terminal.printJson(description);
      return EXIT.fine;
    }
    const facts = JsonNode.of(terminal.shown.maskJson(description));
    const rowsOf = (label: string, member: string): string[][] =>
      Array.from(facts.get(member)?.members ?? [], ([name, value], index) => {
        const empty = value.type === 'object' && value.members.size === 0;
        return [index === 0 ? label : '', oneLine(name), empty ? '' : oneLine(value.string ?? value.raw)];
      });
    const rows = [
      ['Revision', facts.get('protocolVersion')?.string ?? '', ''],
      ...rowsOf('Server', 'serverInfo').filter(([, name]) => name !== 'icons'),
      ...rowsOf('Declares', 'capabilities'),
      ...rowsOf('Was offered', 'clientCapabilities'),
    ];
    await terminal.write([table(rows), facts.get('instructions')?.string].filter(Boolean).join('\n\nInstructions\n'));
    return EXIT.fine;
  });
}
