// What would fail, found out without a call that could change anything.
import { toProblem } from '../../shared/failure.ts';
import { canonicalJson } from '../../shared/json-paths.ts';
import { JsonNode } from '../../shared/json.ts';
import type { Step, StepForecast } from '../../shared/scripts.ts';
import { referencesOf } from './references.ts';
import type { StepRunner } from './step-runner.ts';

const FITS: Record<string, string> = { integer: 'number' };

/** Looks at the top level only, and passes over a value that an earlier step has yet to give. */
function argumentFault(schema: JsonNode | undefined, json: string): string | undefined {
  const given = JsonNode.of(json).members;
  const missing = schema?.get('required')?.items.find((name) => !given.has(name.string ?? ''));
  if (missing) return `The argument ${missing.raw} is required.`;
  for (const [name, value] of given) {
    const property = schema?.get('properties', name);
    if (!property && schema?.get('additionalProperties')?.raw === 'false' && !schema.get('patternProperties'))
      return `The tool takes no argument "${name}".`;
    if (value.string?.includes('${')) continue;
    const [type, choices] = [property?.get('type')?.string, property?.get('enum')];
    if (type && (FITS[type] ?? type) !== value.type) return `The argument "${name}" has to be of type ${type}.`;
    if (choices && !choices.items.some((choice) => canonicalJson(choice) === canonicalJson(value)))
      return `The argument "${name}" has to be one of ${choices.raw}.`;
  }
  return undefined;
}

export class Precheck {
  /** For each server, the first step that was left out, after which its state is unknown. */
  private readonly leftOut = new Map<string, number>();
  private readonly unreachable = new Map<string, StepForecast>();

  constructor(
    private readonly stepRunner: StepRunner,
    private readonly signal: AbortSignal,
  ) {}

  /** Takes the steps in their order. */
  async forecast(step: Step, index: number): Promise<StepForecast> {
    const { mask } = this.stepRunner.connections.setup.masker;
    try {
      const { reason, ...forecast } = this.unreachable.get(step.server) ?? (await this.examine(step, index));
      return { ...forecast, reason: mask(reason) };
    } catch (error) {
      this.signal.throwIfAborted();
      const forecast = { verdict: 'fails', reason: toProblem(error, mask).message } as const;
      if (this.stepRunner.connections.server(step.server).unreachable) this.unreachable.set(step.server, forecast);
      return forecast;
    }
  }

  private async examine(step: Step, index: number): Promise<StepForecast> {
    const { stepRunner, signal } = this;
    const server = stepRunner.connections.server(step.server);
    const session = await server.session(signal);
    const earlier = this.leftOut.get(step.server);
    const references = referencesOf(step);
    const plan = await server.plan();
    for (const reference of references) if (reference.source !== 'step') server.outsideValue(reference, plan);
    if (step.kind === 'app') {
      this.leftOut.set(step.server, earlier ?? index);
      return { verdict: 'unsure', reason: "Not sent, since an App's tools are known only once it runs." };
    }
    if (step.kind === 'ask') {
      this.leftOut.set(step.server, earlier ?? index);
      await stepRunner.connections.toolServers(signal);
      return (await session.findTool(step.tool ?? '', signal))
        ? { verdict: 'unsure', reason: 'Its tool is listed. The model was not asked.' }
        : { verdict: 'fails', reason: `The server does not list ${step.tool}.` };
    }
    const resolved = await stepRunner.resolve(step).catch(() => undefined);

    const tool = step.kind === 'call' ? await server.tool(resolved ?? step, signal) : undefined;
    const changesNothing =
      step.kind === 'call'
        ? tool?.exact().get('annotations', 'readOnlyHint')?.raw === 'true'
        : step.kind !== 'request' || /^ping$|\/list$/.test(step.subject);
    if (!changesNothing && (tool || step.kind !== 'call')) this.leftOut.set(step.server, earlier ?? index);

    const isUnlisted =
      step.kind === 'call'
        ? !tool
        : step.kind === 'prompt' &&
          !(await session.list('prompts', { signal })).some(({ value }) => value.name === step.subject);
    const fault = isUnlisted
      ? `The server does not list ${step.subject}.`
      : argumentFault(tool?.exact().get('inputSchema'), (resolved ?? step).arguments);
    if (fault && !step.expect.error && !(resolved ?? step).subject.includes('${'))
      return { verdict: 'fails', reason: fault };
    const untried = [
      !changesNothing && 'it may change something',
      step.decoys && 'it starts the server again, with decoys',
      !resolved && 'it needs a value that no tried step gave',
      earlier !== undefined && `it may depend on step ${earlier + 1}`,
    ].find(Boolean);
    if (untried) return { verdict: 'unsure', reason: `Looks right. Not sent, since ${untried}.` };
    const { failures, leaks } = await stepRunner.perform(step, `Check of ${step.title}`, signal);
    return failures.length > 0
      ? { verdict: 'fails', reason: failures.join(' '), leaks }
      : { verdict: 'passes', reason: 'Sent, and passed.', leaks };
  }
}
