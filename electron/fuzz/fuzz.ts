// Tries many inputs on a server's tools, in a run of its own.
import { asFailure, Failure, toProblem } from '../../shared/failure.ts';
import type { FuzzFinding, FuzzReport } from '../../shared/fuzz.ts';
import { isRecord } from '../../shared/json.ts';
import type { LineSink } from '../capture/recorder.ts';
import type { Jobs } from '../checks/jobs.ts';
import { launchable, type Launchable } from '../connections/launch-plan.ts';
import { ServerRun } from '../connections/server-run.ts';
import type { Listed } from '../protocol/session.ts';
import { Masker } from '../secrets/masker.ts';
import { generatedAnswerer } from '../trials/generated-calls.ts';
import { Inputs } from '../trials/inputs.ts';
import { Judge } from './judge.ts';
import { Subject } from './subject.ts';
import { ToolFuzzer } from './tool-fuzzer.ts';

export interface FuzzSetup {
  plan: Launchable;
  /** With none, every tool that is safe to call. */
  tools: string[];
  seed: number;
  /** The most inputs for each tool. */
  runs: number;
  /** The silence that counts as a hang, in ms. */
  timeout: number;
  /** The window validates in a worker, since a server's pattern may be slow. */
  validate: Jobs['validate'];
  signal: AbortSignal;
  sink?: LineSink;
  /** Given the same report each time, as it grows. */
  onProgress?: (report: FuzzReport) => void;
}

const nameOf = ({ value }: Listed): string => String(value.name);

function choose(listed: Listed[], named: string[], isolated: boolean): Listed[] {
  const unknown = named.find((name) => !listed.some((tool) => nameOf(tool) === name));
  if (unknown !== undefined)
    throw new Failure('input', `The server has no tool named ${unknown}.`, {
      hint: `It has: ${listed.map(nameOf).join(', ') || 'none'}.`,
    });
  if (named.length > 0) return listed.filter((tool) => named.includes(nameOf(tool)));
  return listed.filter(
    ({ value: { annotations } }) => isolated || (isRecord(annotations) && annotations.readOnlyHint === true),
  );
}

/** Throws if the server does not start, or lacks a named tool. A later failure, or a stop, gives what was found. */
export async function fuzz(setup: FuzzSetup): Promise<FuzzReport> {
  const { plan, tools: named, seed, runs, timeout, validate, signal, sink, onProgress } = setup;
  const { target } = launchable(plan);
  const sandbox = 'stdio' in target ? target.stdio.sandbox : undefined;
  // Through an allowed host, a tool in the sandbox changes real things.
  const isolated = sandbox?.allowHosts.length === 0;
  // Its own, since it learns each text that is tried as a password, and would then hide those from the user.
  const masker = new Masker();
  const answerer = isolated ? generatedAnswerer(new Inputs(seed)) : undefined;
  const run = new ServerRun({ masker, sink, answerer }, { renews: false });
  const subject = new Subject(run, plan, timeout, signal);
  const report: FuzzReport = { seed, confined: !!sandbox, findings: [], tools: [], skipped: [], calls: 0, took: 0 };

  function onFinding(finding: FuzzFinding): void {
    const { message, evidence } = toProblem(new Failure('protocol', finding.message, finding), masker.mask);
    report.findings.push({ ...finding, message, evidence });
  }

  try {
    const session = await subject.start();
    const listed = session.declares('tools') ? await session.list('tools', { signal }) : [];
    const chosen = choose(listed, named, isolated);
    if (named.length === 0) report.skipped = listed.filter((tool) => !chosen.includes(tool)).map(nameOf);
    const startedAt = performance.now();
    const advance = (): void => {
      Object.assign(report, { calls: subject.calls, took: Math.round(performance.now() - startedAt) });
      onProgress?.(report);
    };
    for (const tool of chosen) {
      const judge = new Judge(tool, validate, session.details.negotiatedProtocolVersion);
      const fuzzer = new ToolFuzzer({ tool, subject, judge, onFinding });
      report.tools.push(fuzzer.tally);
      await fuzzer.run(seed, runs, advance).finally(advance);
    }
  } catch (error) {
    const { code, message, hint, evidence } = toProblem(asFailure(error), masker.mask);
    if (report.tools.length === 0) throw new Failure(code, message, { hint, evidence });
    report.incomplete = message;
  } finally {
    await run.dispose(signal.aborted);
  }
  return report;
}
