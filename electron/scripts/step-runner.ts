// Sends a script's steps, and judges what comes back.
import { coverageOf, verdictOf } from '../../shared/audit-verdict.ts';
import { placeholderFor } from '../../shared/entries.ts';
import { asFailure, Failure, toProblem } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import { JsonNode, jsonObject } from '../../shared/json.ts';
import type { Expectations, Step, StepOutcome } from '../../shared/scripts.ts';
import { viewUriOf } from '../../shared/views.ts';
import { withNumbers } from '../../shared/tool-arguments.ts';
import { type Call, makeCall, prepareCall, promptCall, resourceCall, toolCall } from '../connections/call.ts';
import { launchable } from '../connections/launch-plan.ts';
import type { Answerer } from '../protocol/client-side.ts';
import { givenAnswers } from '../protocol/given-answers.ts';
import type { Reply, RequestOptions } from '../protocol/peer.ts';
import { secretsInArguments } from '../secrets/argument-secrets.ts';
import { Masker } from '../secrets/masker.ts';
import { passwordsIn } from '../secrets/password-fields.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { type AppTools, argumentsForApp, NEEDS_WINDOW, replyFromApp } from './app-steps.ts';
import { unmetExpectations } from './expectations.ts';
import { digestOfExpectations } from './judging-again.ts';
import { isOutsideReference, resolveExpectations, resolveJson, resolveText, type Sources } from './references.ts';
import type { ScriptConnections, ScriptServer } from './script-connections.ts';
import { isTypedOut } from './script-plans.ts';
import { markEnd, markStart } from './step-marks.ts';

export type OnProgress = RequestOptions['onProgress'];

/** What a step has come to so far. Not masked. */
interface Attempt {
  step: Step;
  /** Before its references were filled in. */
  written: Step;
  /** What it expects, as a failure may quote it. */
  quotable: Expectations;
  took: number;
  reply?: Pick<Reply, 'text' | 'entry' | 'path'>;
  /** Each variable, by the sentence that tells of it. */
  leaked: Map<string, string>;
  remark?: string;
  answer?: string;
  advice?: string;
  view?: string;
  lacksSandbox?: boolean;
}

function callOf({ kind, subject, arguments: json, meta }: Step): Call {
  if (kind === 'call') return toolCall(subject, json, meta);
  if (kind === 'read') return resourceCall(subject);
  if (kind === 'request') return { method: subject, params: json, asWritten: true };
  // A prompt takes only text, whatever YAML made of `count: 3`.
  const texts = Array.from(
    JsonNode.of(json).members,
    ([name, value]) => [name, JSON.stringify(value.string ?? value.raw)] as const,
  );
  return promptCall(subject, jsonObject(texts));
}

function leakListener({ leaked }: Attempt): ScriptServer['onLeak'] {
  return ({ variable, decoy, where }) =>
    leaked.set(`Leak: ${decoy ? 'The decoy of ' : ''}${variable} appeared in ${where}.`, variable);
}

function answererOf({ answers }: Step): Answerer {
  return givenAnswers(
    answers.map((json) => JsonNode.of(json).string ?? json),
    () => Promise.reject(new Failure('protocol', 'The server asked a question, and the step lists no answer to it.')),
  );
}

/** An audit reads its own masked findings, so no word may be hidden from it. The decoys are passed on. */
class TeachingMasker extends Masker {
  constructor(
    known: NamedSecret[],
    private readonly pupil: Masker,
  ) {
    super();
    super.learn(known);
  }

  override learn(secrets: NamedSecret[]): void {
    super.learn(secrets);
    if (secrets.length > 0) this.pupil.learn(secrets);
  }
}

export class StepRunner {
  /** By step id, unmasked. */
  readonly results = new Map<string, JsonNode>();
  /** That of the step which ran last, unmasked. */
  lastResult: JsonNode | undefined;
  /** The server that gave each result. */
  private readonly givers = new Map<string, string>();
  /** The secrets that were known as each result came. One that it brought itself, such as a new token, is free to use. */
  private readonly knownBefore = new Map<string, Set<string>>();

  constructor(
    readonly connections: ScriptConnections,
    /** Gives the App that an `app` step calls. */
    private readonly appOf?: (step: Step, signal: AbortSignal) => Promise<AppTools>,
  ) {}

  /** Throws only when cancelled. `label` says which step it is, in the capture. */
  async perform(step: Step, label: string, signal: AbortSignal, onProgress?: OnProgress): Promise<StepOutcome> {
    const { masker, sink } = this.connections.setup;
    const server = this.connections.server(step.server);
    const attempt: Attempt = { step, written: step, quotable: step.expect, took: 0, leaked: new Map() };
    let started = false;
    const start = (): void => {
      if (sink && !started) markStart(sink, step, masker.mask(label));
      started = true;
    };
    let failure: Failure | undefined;
    this.results.delete(step.id ?? '');
    this.givers.set(step.id ?? '', step.server);
    try {
      attempt.step = await this.resolve(step);
      attempt.quotable = await this.quotable(step);
      if (step.decoys) await this.callWithDecoys(server, attempt, start, signal);
      else if (step.kind === 'app') await this.callApp(server, attempt, start, signal);
      else if (step.kind === 'ask') await this.askModel(server, attempt, start, { signal, onProgress });
      else await this.call(server, attempt, start, { signal, onProgress });
    } catch (error) {
      signal.throwIfAborted();
      failure = asFailure(error);
    }
    start();
    const outcome = this.judge(attempt, failure);
    if (sink) markEnd(sink, step, outcome);
    return outcome;
  }

  /** The step with its references filled in. */
  async resolve(step: Step, results: Sources['results'] = this.results): Promise<Step> {
    const sources = await this.sourcesFor(step, results);
    const toSend = { ...sources, objection: (id: string, json: string) => this.objection(step, id, json) };
    const resolved = {
      ...step,
      subject: resolveText(step.subject, toSend),
      arguments: resolveJson(step.arguments, toSend),
      meta: step.meta && resolveJson(step.meta, toSend),
      answers: step.answers.map((json) => resolveJson(json, toSend)),
      expect: resolveExpectations(step.expect, sources),
    };
    this.connections.setup.masker.learn(
      [resolved.arguments, resolved.meta ?? '{}', ...resolved.answers].flatMap(secretsInArguments),
    );
    return resolved;
  }

  /** A secret that one server gave away was not chosen for another. */
  private objection({ server }: Step, id: string, json: string): string | undefined {
    if (this.givers.get(id) === server) return undefined;
    const { masker } = this.connections.setup;
    const [leak] = masker.sightingsIn(json);
    const echo = masker.settle(json, masker.find(json) ?? []).find(({ name }) => this.knownBefore.get(id)?.has(name));
    const name = leak?.variable ?? echo?.name;
    const reference = leak ? `\${env:${name}}` : '${secret:NAME}';
    return name && `holds ${name}, which came from another server. To give it to this one, write ${reference}.`;
  }

  private async sourcesFor(step: Step, results: Sources['results']): Promise<Sources> {
    const server = this.connections.server(step.server);
    const plan = server.run.connection.plan ?? (await server.plan());
    return { results, outside: (reference) => server.outsideValue(reference, plan) };
  }

  /** The masker passes over a very short secret, and a short one inside a word. Here its place is known. */
  private async quotable(step: Step): Promise<Expectations> {
    const { results, outside } = await this.sourcesFor(step, this.results);
    return resolveExpectations(step.expect, {
      results,
      outside: (reference) => {
        const value = outside(reference);
        const name = this.connections.setup.masker.nameOf(value);
        return name === undefined ? value : placeholderFor(name);
      },
    });
  }

  private async call(
    server: ScriptServer,
    attempt: Attempt,
    start: () => void,
    { signal, onProgress }: { signal: AbortSignal; onProgress: OnProgress },
  ): Promise<void> {
    const { step, written } = attempt;
    const session = await server.session(signal);
    const tool = step.kind === 'call' ? await server.tool(step, signal) : undefined;
    const { transport } = session.peer;
    if (step.dropStreamAfter && !transport.dropStreams)
      throw new Failure('input', 'dropStreamAfter needs an HTTP server: stdio has no stream to drop.');
    const schema = tool?.exact().get('inputSchema');
    const call = callOf({
      ...step,
      arguments: withNumbers(step.arguments, written.arguments, schema, isOutsideReference),
    });
    const { send } = await prepareCall(server.run, { ...call, tool }, signal);
    const [inClear] = passwordsIn(JsonNode.of(written.arguments), schema).filter(isTypedOut);
    if (inClear)
      attempt.advice = `The script's file holds the password for "${inClear.name}". Write \${secret:NAME} in its place.`;
    server.run.answerer = answererOf(step);
    // What it printed as it started is not this step's doing.
    await transport.caughtUp?.();
    server.onLeak = leakListener(attempt);
    server.onStream = ({ requestId, drops, replayed }) => {
      if (requestId !== undefined && drops > 0)
        attempt.remark = `Survived ${plural(drops, 'dropped stream')}: ${plural(replayed, 'missed event')} came after resuming.`;
    };
    let reports = 0;
    start();
    const startedAt = performance.now();
    try {
      attempt.reply = await send({
        signal,
        onProgress(progress) {
          if (++reports === step.dropStreamAfter) transport.dropStreams?.('the script');
          onProgress?.(progress);
        },
      });
    } finally {
      attempt.took = performance.now() - startedAt;
      await transport.caughtUp?.();
      server.onLeak = server.onStream = undefined;
    }
    attempt.view = viewUriOf(tool?.exact());
    // Read now, so that a rehearsal has it. If it cannot be read, the view says so when it is shown.
    if (attempt.view) await makeCall(server.run, resourceCall(attempt.view), { signal }).catch(() => {});
  }

  private async callApp(server: ScriptServer, attempt: Attempt, start: () => void, signal: AbortSignal): Promise<void> {
    if (!this.appOf) throw new Failure('state', NEEDS_WINDOW);
    const app = await this.appOf(attempt.written, signal);
    const json = await argumentsForApp(app, attempt, server.run, signal);
    // The App may call its server meanwhile.
    server.onLeak = leakListener(attempt);
    start();
    const startedAt = performance.now();
    try {
      const { text, entry } = await app.call(attempt.step.subject, json, signal);
      attempt.reply = { text: replyFromApp(text, server.run), entry };
    } finally {
      attempt.took = performance.now() - startedAt;
      await server.run.connection.transport?.caughtUp?.();
      server.onLeak = undefined;
    }
  }

  private async askModel(
    server: ScriptServer,
    attempt: Attempt,
    start: () => void,
    { signal, onProgress }: { signal: AbortSignal; onProgress: OnProgress },
  ): Promise<void> {
    const { ModelTries } = await import('./model-tries.ts');
    const callAsChosen = async (json: string): Promise<JsonNode | undefined> => {
      attempt.step = { ...attempt.step, arguments: json };
      const step: Step = { ...attempt.step, kind: 'call', subject: attempt.step.tool ?? '' };
      const made: Attempt = { ...attempt, step };
      await this.call(server, made, start, { signal, onProgress });
      Object.assign(attempt, { reply: made.reply, view: made.view });
      return made.reply && JsonNode.of(made.reply.text).get('result');
    };
    const servers = await this.connections.toolServers(signal);
    await server.tool({ subject: attempt.step.tool ?? '', arguments: attempt.step.arguments }, signal);
    const tries = new ModelTries(this.connections, servers, attempt.step, signal);
    for (const [id, result] of this.results) tries.noteResult(this.givers.get(id) ?? '', result);
    const { sink } = this.connections.setup;
    // Any reply of the model may show that the prompt, which is often the step's title too, holds a password.
    sink?.hold();
    const startedAt = performance.now();
    try {
      start();
      Object.assign(attempt, await tries.run(callAsChosen, (progress, total) => onProgress?.({ progress, total })));
    } finally {
      attempt.took = performance.now() - startedAt;
      sink?.release();
    }
  }

  /** An audit of this one call, in a process of its own that is given fakes for common credentials. */
  private async callWithDecoys(
    server: ScriptServer,
    attempt: Attempt,
    start: () => void,
    signal: AbortSignal,
  ): Promise<void> {
    const [{ runAudit }, { NoSandbox }] = await Promise.all([
      import('../audit/audit.ts'),
      import('../audit/confinement.ts'),
    ]);
    const { masker, programFolder, sink, onReport, isUnconfined } = this.connections.setup;
    const unconfined = isUnconfined(server.name);
    const plan = await server.plan();
    if ('http' in launchable(plan).target)
      throw new Failure('input', 'decoys need a stdio server: one over HTTP has an environment of its own.');
    const calls = [{ name: attempt.step.subject, toolArguments: attempt.step.arguments }];
    start();
    const { report, made, escapes } = await runAudit({
      plan,
      request: { calls, worstCase: false, decoys: [], least: false, unconfined, linger: 100 },
      run: {
        masker: new TeachingMasker(plan.secrets, masker),
        sink,
        label: server.label,
        onReport,
        answerer: answererOf(attempt.step),
      },
      programFolder,
      signal,
      onStep: () => {},
    }).catch((error: unknown) => {
      attempt.lacksSandbox = error instanceof NoSandbox;
      throw error;
    });
    for (const [what, variable] of escapes) attempt.leaked.set(`Leak: ${what}.`, variable);
    attempt.remark = `The audit's verdict: ${verdictOf(report)} ${coverageOf(report)}`;
    const [call] = made;
    if (!call) throw new Failure('closed', 'With decoys in place, the server did not answer the call.');
    Object.assign(attempt, { reply: call.reply, took: call.took });
    if (call.error) throw call.error;
  }

  private judge(
    { step, written, quotable, took, reply, leaked, remark, answer, advice, view, lacksSandbox }: Attempt,
    failure: Failure | undefined,
  ): StepOutcome {
    const { masker } = this.connections.setup;
    const result = reply && JsonNode.of(reply.text).get('result');
    this.lastResult = result;
    if (result && step.id !== undefined) {
      this.results.set(step.id, result);
      // A presentation also hides what only looks like a credential, and must run as its rehearsal did.
      const names = masker.known().flatMap(({ name }) => (name.startsWith('likely.') ? [] : name));
      this.knownBefore.set(step.id, new Set(names));
    }
    const problem = failure && toProblem(failure, masker.mask);
    const variables = [...new Set(leaked.values())];
    // Only the server's own refusal can be the error that a step expects.
    const failures =
      problem && problem.code !== 'rpc'
        ? [problem.message]
        : unmetExpectations(
            step.expect,
            { result, refusal: failure?.message, took, leaked: variables },
            quotable,
            masker.mask,
          );
    return {
      subject: masker.mask(step.subject),
      arguments: masker.maskJson(step.arguments),
      took,
      response: result && reply.entry,
      path: reply?.path,
      problem,
      lacksSandbox,
      failures,
      expected: digestOfExpectations(written),
      leaks: Array.from(leaked.keys(), masker.mask),
      leaked: variables.map(masker.mask),
      remark: remark && masker.mask(remark),
      answer: answer && masker.mask(answer),
      advice: advice && masker.mask(advice),
      view,
    };
  }
}
