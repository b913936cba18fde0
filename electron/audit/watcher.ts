// Puts all that is seen of a server, by the sandbox, the hooks and the masker, down to the step that caused it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Decisions } from '../../shared/audit.ts';
import { answerTo } from '../../shared/audit-verdict.ts';
import type { Leak, RpcId, Timeline } from '../../shared/entries.ts';
import type { Observation } from '../../shared/observations.ts';
import type { Masker } from '../secrets/masker.ts';
import { recordObservation } from '../sandbox/record.ts';
import type { Step } from '../trials/exercise.ts';
import { evidenceUpTo, excerptOf, type StepRecord } from './evidence.ts';
import type { Fact, Findings } from './findings.ts';
import { Observed } from './observed.ts';
import type { Outbound, Trace } from './trace.ts';

/** A step lasts until the server has been quiet this long, so that what it does just after replying counts too. */
const QUIET_TIME = 10;
const MOST_WAITS = 20;
/** Enough of the last write to see a secret that was split between two. */
const KEPT_TAIL = 4096;
const TITLES: Partial<Record<Fact['rule'], string>> = {
  sent: 'secret sent',
  'file-sent': 'file sent',
  written: 'secret written',
  read: 'secret read',
  copied: 'environment copied',
};

const now = (): number => performance.timeOrigin + performance.now();

export interface WatcherSetup {
  findings: Findings;
  masker: Masker;
  timeline: Timeline;
  decisions: () => Decisions;
  trace: Trace | undefined;
  usersFileAt: (path: string) => string | undefined;
  /** Resolves once all that has happened so far has been observed. */
  settle: () => Promise<void>;
  onStep: (step: StepRecord) => void;
  /** Called when all of a step has been seen. */
  afterStep: (step: StepRecord) => void;
}

export class Watcher {
  readonly observed: Observed;
  private current: StepRecord = { name: 'start-up', startedAt: now(), observations: [] };
  private request: RpcId | undefined;
  private leaks: [Fact, Leak, at: number][] = [];
  private readonly tails = new Map<string, string>();
  private stopped = false;

  constructor(private readonly setup: WatcherSetup) {
    this.observed = new Observed(setup.findings, setup.masker, setup.usersFileAt);
  }

  readonly observe = (seen: Observation): void => {
    if (this.stopped) return;
    this.current.observations.push({
      seen,
      entry: recordObservation(this.setup.timeline, seen, { during: this.request }),
    });
  };

  noteLeak(leak: Leak): void {
    const added = this.setup.findings.noteLeak(leak, this.current.name);
    if (added) this.leaks.push([added, leak, now()]);
  }

  /** Later launches, such as those of a search, are not part of the report. */
  stop(): void {
    this.stopped = true;
  }

  readonly step: Step = async (label, work) => {
    this.current = { ...label, startedAt: now(), observations: this.current.observations };
    this.setup.onStep(this.current);
    try {
      return await work((id) => (this.request = id));
    } finally {
      await this.awaitQuiet();
      await this.conclude();
    }
  };

  private async awaitQuiet(): Promise<void> {
    for (let waits = 0, count = -1; waits < MOST_WAITS && count < this.current.observations.length; waits++) {
      await this.setup.settle();
      count = this.current.observations.length;
      await sleep(QUIET_TIME);
      await this.setup.settle();
    }
  }

  private async conclude(): Promise<void> {
    const { trace, findings, masker, afterStep } = this.setup;
    const known = trace?.reads.length;
    await trace?.collect(this.current.name, (outbound) => this.noteOutbound(outbound));
    const observations = this.current.observations.splice(0).toSorted((a, b) => a.seen.at - b.seen.at);
    const step = { ...this.current, observations };
    const reads = (trace?.reads.slice(known) ?? []).flatMap((read) => findings.noteRead(read) ?? []);
    for (const fact of reads)
      fact.evidence = evidenceUpTo(step, masker, { verb: 'read', what: fact.variable ?? 'every variable', detail: '' });
    for (const [fact, { variable, where, text }, at] of this.leaks.splice(0))
      fact.evidence = {
        ...evidenceUpTo(step, masker, { at, verb: 'leaked', what: variable, detail: `in ${where}` }),
        // The masker may know more secrets by now.
        excerpt: text ? { title: where, text: excerptOf(masker.mask(text), variable, masker) } : undefined,
      };
    for (const fact of [...reads, ...this.observed.examine(step)]) this.announce(fact);
    afterStep(step);
    this.request = undefined;
  }

  /** A row in Traffic for what the finding means, beside the one for what was seen. */
  private announce(fact: Fact): void {
    const { rule, variable, says, encoding } = fact;
    const { level } = answerTo(fact, this.setup.decisions());
    const title = TITLES[rule];
    if (!title) return;
    const entry = this.setup.timeline.report({
      kind: 'event',
      title,
      text: `${says}.`,
      level: level === 'note' ? undefined : level,
      during: this.request,
      leak: variable && encoding && level === 'error' ? [variable] : undefined,
    });
    fact.entry ??= entry;
  }

  /** What the hooks saw being written, where nothing watches from outside. Nothing stopped it. */
  private noteOutbound({ pid, to, bytes }: Outbound): void {
    const joined = (this.tails.get(`${pid} ${to}`) ?? '') + bytes.toString();
    this.tails.set(`${pid} ${to}`, joined.slice(-KEPT_TAIL));
    const [, host = to, port = 0] = /^(.*):(\d*)$/.exec(to) ?? [];
    // HTTP's chunked coding puts a length between the halves of whatever was split.
    const text = joined.replace(/\r\n[\da-f]{1,8}\r\n/gi, '');
    const byLauncher = this.setup.trace?.processes.get(pid)?.role === 'launcher';
    const seen: Observation = {
      kind: 'bytes',
      at: now(),
      pid,
      byLauncher,
      host,
      port: Number(port),
      text,
      passed: true,
    };
    this.current.observations.push({ seen });
  }
}
