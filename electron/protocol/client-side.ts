// What Porthole offers as a client, and its answers, which are the same in both eras.
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { advertised, type ClientCapability } from '../../shared/capabilities.ts';
import { Failure } from '../../shared/failure.ts';
import type { JsonNode } from '../../shared/json.ts';
import type { Question } from '../../shared/questions.ts';
import { MODERN_REVISION, NEWEST_LEGACY_REVISION, type Revision } from '../../shared/revisions.ts';
import { PauseClock } from '../base/pausable-timeout.ts';
import { HeldTasks } from './held-tasks.ts';
import { refusal, RPC } from './rpc-errors.ts';

const FIRST_WITH_ELICITATION = '2025-06-18';
const NEEDED = { form: 'elicitation', url: 'url-elicitation', sampling: 'sampling' } as const;

/** Resolves with the result, as JSON text. The signal aborts once the answer is no longer wanted. */
export type Answerer = (question: Question, signal: AbortSignal) => Promise<string>;

export function nobody({ kind }: Question): Promise<string> {
  const what = kind === 'sampling' ? 'sampling' : 'elicitation';
  return Promise.reject(new Failure('protocol', `The server asked for ${what}, and nobody is there to answer.`));
}

function present(members: Record<string, object | false>): object | false {
  const entries = Object.entries(members).filter(([, value]) => value);
  return entries.length > 0 && Object.fromEntries(entries);
}

export class ClientSide {
  answerer: Answerer = nobody;
  /** Absolute folders, or file: URIs. */
  roots: string[] = [];
  /** Runs while a question is with the user. What Porthole answers by itself takes no time. */
  readonly waiting = new PauseClock();
  private offered = new Set<ClientCapability>();
  private readonly tasks = new HeldTasks();

  configure(options: { capabilities?: string[]; roots?: string[] }): void {
    this.offered = new Set(advertised(options));
    this.roots = options.roots ?? [];
  }

  offers(capability: ClientCapability): boolean {
    return this.offered.has(capability);
  }

  /** The chosen capabilities, as far as `version` has them and in its words. */
  capabilities(version: Revision): object {
    const modern = version === MODERN_REVISION;
    const recent = version >= NEWEST_LEGACY_REVISION;
    const on = (capability: ClientCapability, value: object = {}): object | false => this.offers(capability) && value;
    const elicitation = recent
      ? present({ form: on('elicitation'), url: on('url-elicitation') })
      : version >= FIRST_WITH_ELICITATION && on('elicitation');
    const requests = present({
      elicitation: elicitation && { create: {} },
      sampling: on('sampling', { createMessage: {} }),
    });
    const all = present({
      elicitation,
      sampling: on('sampling', recent ? { tools: {} } : {}),
      roots: on('roots', modern ? {} : { listChanged: true }),
      tasks: recent && !modern && requests && on('tasks', { list: {}, cancel: {}, requests }),
      extensions:
        recent &&
        present({
          'io.modelcontextprotocol/tasks': modern && on('tasks'),
          'io.modelcontextprotocol/ui': on('apps', { mimeTypes: ['text/html;profile=mcp-app'] }),
        }),
    });
    return all || {};
  }

  /** The result of a server's request, as JSON text. */
  async serve(method: string, params: JsonNode, source: Question['source'], signal: AbortSignal): Promise<string> {
    if (method === 'roots/list' && this.offers('roots')) return JSON.stringify({ roots: this.roots.map(rootOf) });
    if (method.startsWith('tasks/') && this.offers('tasks')) return this.tasks.serve(method, params);
    const mode = params.get('mode')?.string ?? 'form';
    const kind = method === 'sampling/createMessage' ? 'sampling' : method === 'elicitation/create' && mode;
    if (!kind) throw refusal(RPC.methodNotFound, `Method not found: ${method}`);
    if (kind !== 'form' && kind !== 'url' && method !== 'sampling/createMessage')
      throw refusal(RPC.invalidParams, `Elicitation has no mode "${kind}".`);
    const question = { kind: kind as Question['kind'], params, source };
    const needed = NEEDED[question.kind];
    if (!this.offers(needed))
      throw refusal(
        kind === 'url' && this.offers('elicitation') ? RPC.invalidParams : RPC.methodNotFound,
        `The server sent ${method}, but the ${needed} capability is not advertised.`,
      );
    return params.get('task') && this.offers('tasks')
      ? this.tasks.start((cancellation) => this.ask(question, cancellation))
      : this.ask(question, signal);
  }

  close(): void {
    this.tasks.cancelAll();
  }

  private async ask(question: Question, signal: AbortSignal): Promise<string> {
    const goOn = this.waiting.pause();
    try {
      return await this.answerer(question, signal);
    } finally {
      goOn();
    }
  }
}

function rootOf(root: string): { uri: string; name: string } {
  return { uri: root.startsWith('file://') ? root : pathToFileURL(root).href, name: basename(root) };
}
