// A server's questions that wait for the user.
import { cancelled, Failure } from '../../shared/failure.ts';
import { isRecord, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import type { Question, ShownQuestion } from '../../shared/questions.ts';
import { deferred, unlessAborted } from '../base/waiting.ts';
import type { LiveCapture } from '../capture/capture-library.ts';
import type { RunAnswerer, ServerRun } from '../connections/server-run.ts';
import { refused } from '../protocol/given-answers.ts';
import { pageWarning } from '../protocol/page-warning.ts';
import { refusal, RPC } from '../protocol/rpc-errors.ts';
import type { Masker } from '../secrets/masker.ts';
import type { Placeholders } from '../secrets/placeholders.ts';

const MOST_WAITING = 100;

interface Waiting {
  question: Question;
  run: ServerRun;
  signal: AbortSignal;
  /** Undefined where the question did not come through the server's own connection. */
  capture: LiveCapture | undefined;
  /** What the placeholders in a model's draft stand for. The model saw the request masked harder. */
  drafted?: Placeholders;
  resolve: (result: string) => void;
  reject: (reason: unknown) => void;
}

let lastId = 0;

function pageOf({ kind, params }: Question): URL | undefined {
  const url = params.get('url')?.string ?? '';
  return kind === 'url' && /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
}

export class Questions {
  private readonly waiting = new Map<number, Waiting>();

  constructor(
    private readonly masker: Masker,
    private readonly changed: () => void,
    /** Those of the servers that an answer may have been copied from. */
    private readonly others: Iterable<Placeholders>,
  ) {}

  /** The oldest first. */
  get ids(): number[] {
    return [...this.waiting.keys()];
  }

  /** Puts a connection's questions to the user. `capture` is the one that records that connection. */
  answerer(capture?: LiveCapture): RunAnswerer {
    return async (question, signal, run) => {
      if (this.waiting.size === MOST_WAITING)
        throw refusal(RPC.internal, `${MOST_WAITING} questions are already waiting for the user.`);
      const id = ++lastId;
      const { promise, resolve, reject } = deferred<string>();
      const over = new AbortController();
      this.waiting.set(id, { question, run, signal: over.signal, capture, resolve, reject });
      this.changed();
      try {
        return await unlessAborted(promise, signal);
      } finally {
        this.waiting.delete(id);
        over.abort(cancelled());
        this.changed();
      }
    };
  }

  show(id: number): ShownQuestion {
    const { question, capture } = this.find(id);
    const { kind, params, source } = question;
    const { mask } = this.masker;
    const shownSource = source && capture && { ...source, captureId: capture.id };
    if (shownSource) shownSource.entry = capture.bodies.placeOf(source.entry).entry;
    const members = [...params.members].filter(([name]) => name !== 'messages' || !shownSource);
    const url = params.get('url')?.string ?? '';
    const [host, warning] = [pageOf(question)?.host, pageWarning(url)];
    return {
      kind,
      params: this.masker.maskJson(jsonObject(members.map(([name, { raw }]) => [name, raw]))),
      source: shownSource,
      page:
        kind === 'url'
          ? {
              url: mask(url),
              host: host && mask(host),
              warning: warning && mask(warning),
              awaited: source?.path[0] !== 'params',
            }
          : undefined,
    };
  }

  /** Not masked. The signal aborts once the question is answered or withdrawn. */
  pending(id: number): Pick<Question, 'params'> & { signal: AbortSignal } {
    const { question, signal } = this.find(id);
    return { params: question.params, signal };
  }

  noteDraft(id: number, placeholders: Placeholders): void {
    this.find(id).drafted = placeholders;
  }

  /** The page that a question asks the user to visit. */
  address(id: number): string {
    const page = pageOf(this.find(id).question);
    if (!page) throw new Failure('protocol', 'Only http and https pages are opened.');
    return page.href;
  }

  /** `given` is a form's content, or a whole sampling result. */
  accept(id: number, given = '{}'): void {
    const { question, run, drafted, resolve } = this.find(id);
    const fault = jsonObjectProblem(given);
    if (fault) throw new Failure('input', `The input ${fault}.`);
    const json = drafted?.restore(given) ?? given;
    // Refused here, the question stays open. A default that was shown masked goes back as it came.
    run.placeholders.resolve(json, { origin: 'this capture', others: this.others });
    const content = question.kind === 'form' ? [['content', json] as const] : [];
    resolve(question.kind === 'sampling' ? json : jsonObject([['action', '"accept"'], ...content]));
  }

  refuse(id: number, action: 'decline' | 'cancel'): void {
    const { question, resolve, reject } = this.find(id);
    try {
      resolve(refused(question, action));
    } catch (error) {
      reject(error);
    }
  }

  /** The server says that the user is done with a page. */
  completed(params: unknown): void {
    const elicitationId = isRecord(params) && params.elicitationId;
    for (const [id, { question }] of this.waiting)
      if (question.kind === 'url' && !question.source && question.params.get('elicitationId')?.string === elicitationId)
        this.accept(id);
  }

  private find(id: number): Waiting {
    const waiting = this.waiting.get(id);
    if (!waiting) throw new Failure('closed', 'The server no longer waits for this answer.');
    return waiting;
  }
}
