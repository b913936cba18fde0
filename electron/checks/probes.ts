// Asks a server what watching cannot show. No real tool is called, so nothing on the server changes.
import type { CheckRule } from '../../shared/check-rules.ts';
import type { ProbeResult } from '../../shared/checks.ts';
import { asFailure, cancelled, type Failure } from '../../shared/failure.ts';
import { clip, formatDuration, oneLine } from '../../shared/format.ts';
import { isRecord } from '../../shared/json.ts';
import { NEWEST_LEGACY_REVISION } from '../../shared/revisions.ts';
import { deferred } from '../base/waiting.ts';
import { LISTEN, type RequestOptions } from '../protocol/peer.ts';
import { RPC } from '../protocol/rpc-errors.ts';
import type { Session } from '../protocol/session.ts';

const PATIENCE = 5000;
const FIRST_WITH_VERSION_HEADER = '2025-06-18';
/** Only ever a header's value. The name is reserved, so no server has a reason to trust it. */
const FOREIGN_ORIGIN = 'https://porthole-probe.invalid';
const NO_REVISION = '1999-01-01';
const NO_TOOL = 'porthole_probe_no_such_tool';
const NO_TOOL_CALL = JSON.stringify({ name: NO_TOOL, arguments: {} });
const META = 'io.modelcontextprotocol/';

type Verdict = Pick<ProbeResult, 'outcome' | 'detail'>;

interface Answer {
  result?: Record<string, unknown>;
  status?: number;
  code?: number;
  failure?: Failure;
}

const verdict = (passed: boolean, detail: string): Verdict => ({ outcome: passed ? 'passed' : 'failed', detail });
const answered = ({ result, code }: Answer): boolean => result !== undefined || code !== undefined;

function describe({ result, status, code, failure }: Answer): string {
  if (result) return result.isError === true ? 'It answered with a tool error.' : 'It answered with a result.';
  const parts = [status && `HTTP ${status}`, code !== undefined && `error ${code}`].filter(Boolean);
  return parts.length > 0 ? `It answered with ${parts.join(' and ')}.` : (failure?.message ?? '');
}

function expectRefusal(answer: Answer, wanted: Answer): Verdict {
  const passed = (['status', 'code'] as const).every((part) => [undefined, answer[part]].includes(wanted[part]));
  return verdict(
    passed,
    passed ? describe(answer) : `${describe(answer)} ${describe(wanted).replace('It answered', 'It must answer')}`,
  );
}

class Asker {
  readonly revision: string;
  readonly overHttp: boolean;
  readonly patience: number;

  constructor(
    readonly session: Session,
    readonly signal: AbortSignal,
  ) {
    this.revision = session.details.negotiatedProtocolVersion ?? NEWEST_LEGACY_REVISION;
    this.overHttp = session.peer.transport.kind === 'streamableHttp';
    this.patience = Math.min(session.options.requestTimeout || PATIENCE, PATIENCE);
  }

  ask(method: string, params?: string, options?: RequestOptions): Promise<Answer> {
    return this.session.peer
      .request(method, params, { signal: this.signal, maxDuration: this.patience, ...options })
      .then(
        ({ result }) => ({ result }),
        (error: unknown) => {
          const failure = asFailure(error);
          return { failure, status: failure.details.status, code: failure.details.rpc?.code };
        },
      );
  }

  /** A request that every server has, and that does nothing. */
  idle(options?: RequestOptions, params?: string): Promise<Answer> {
    return this.ask(this.session.modern ? 'server/discover' : 'ping', params, options);
  }
}

async function foreignOrigin(asker: Asker): Promise<Verdict> {
  const answer = await asker.idle({ headers: { origin: FOREIGN_ORIGIN } });
  // Earlier revisions ask for a refusal, and name no status.
  if (asker.revision < NEWEST_LEGACY_REVISION && (answer.status ?? 0) >= 400) return verdict(true, describe(answer));
  return expectRefusal(answer, { status: 403 });
}

async function unknownVersion(asker: Asker): Promise<Verdict> {
  const { modern } = asker.session;
  const params = modern ? JSON.stringify({ _meta: { [`${META}protocolVersion`]: NO_REVISION } }) : undefined;
  const answer = await asker.idle({ headers: { 'mcp-protocol-version': NO_REVISION } }, params);
  return expectRefusal(answer, { status: 400, code: modern ? RPC.unsupportedVersion : undefined });
}

async function mismatch(answer: Promise<Answer>): Promise<Verdict> {
  return expectRefusal(await answer, { status: 400, code: RPC.headerMismatch });
}

async function unknownMethod(asker: Asker): Promise<Verdict> {
  const status = asker.overHttp && asker.session.modern ? 404 : undefined;
  return expectRefusal(await asker.ask('porthole/no-such-method'), { status, code: RPC.methodNotFound });
}

/** The specification asks for a protocol error, but official SDKs give a tool error, which misleads nobody. */
async function unknownTool(asker: Asker): Promise<Verdict> {
  const answer = await asker.ask('tools/call', NO_TOOL_CALL);
  const refused = answer.code !== undefined || answer.result?.isError === true;
  return verdict(refused, refused ? describe(answer) : `${describe(answer)} It must answer with an error.`);
}

/** The request is mostly over when its cancellation arrives, which is the race that a server has to survive. */
async function cancellation(asker: Asker): Promise<Verdict> {
  const { session } = asker;
  let requestId: unknown;
  const method = session.modern ? 'tools/list' : 'ping';
  if (session.modern && asker.overHttp) {
    const closing = new AbortController();
    setTimeout(() => closing.abort(cancelled()), 1);
    await asker.ask(method, undefined, { signal: closing.signal });
  } else {
    await asker.ask(method, undefined, { onSent: (id) => (requestId = id) });
    await session.peer.notify('notifications/cancelled', JSON.stringify({ requestId, reason: 'A check.' }));
  }
  const answer = await asker.idle();
  return verdict(answered(answer), answered(answer) ? 'It went on answering.' : describe(answer));
}

const changingLists = ({ session }: Asker): string[] =>
  ['tools', 'resources', 'prompts'].filter((list) => session.declares(list, 'listChanged'));

async function subscription(asker: Asker): Promise<Verdict> {
  const notifications = { [`${changingLists(asker)[0]}ListChanged`]: true };
  const first = deferred<Verdict>();
  const over = new AbortController();
  let id: unknown;
  const unwatch = asker.session.peer.watch((method, params) => {
    const isAcknowledgement = method === 'notifications/subscriptions/acknowledged';
    const { _meta: meta, notifications: agreed } = isRecord(params) ? params : {};
    const named = isRecord(meta) ? meta[`${META}subscriptionId`] : undefined;
    if (named !== id && !(isAcknowledgement && named === undefined)) return;
    const unasked = Object.entries(isRecord(agreed) ? agreed : {}).find(
      ([kind, on]) => on === true && !notifications[kind],
    );
    if (!isAcknowledgement) first.resolve(verdict(false, `It sent ${method} before the acknowledgement.`));
    else if (named === undefined) first.resolve(verdict(false, "The acknowledgement lacks the subscription's id."));
    else if (unasked) first.resolve(verdict(false, `It acknowledged ${unasked[0]}, which was not asked for.`));
    else first.resolve(verdict(true, 'The acknowledgement came first, with the id.'));
  });
  const options = { signal: AbortSignal.any([asker.signal, over.signal]), onSent: (sent: unknown) => (id = sent) };
  const ended = asker.ask(LISTEN, JSON.stringify({ notifications }), options).then((answer) => {
    const silent = answer.failure?.code === 'timeout';
    return verdict(
      false,
      `No acknowledgement came${silent ? ` in ${formatDuration(asker.patience)}.` : `. ${describe(answer)}`}`,
    );
  });
  return Promise.race([first.promise, ended]).finally(() => {
    unwatch();
    over.abort(cancelled());
  });
}

/** Gives why a probe does not apply, if it does not. */
type Need = (asker: Asker) => string | false;

const http: Need = ({ overHttp }) => !overHttp && 'Only for Streamable HTTP.';
const modern: Need = ({ session }) => !session.modern && 'Only from revision 2026-07-28.';
const versioned: Need = ({ revision }) =>
  revision < FIRST_WITH_VERSION_HEADER && `Only from revision ${FIRST_WITH_VERSION_HEADER}.`;
const tools: Need = ({ session }) => !session.declares('tools') && 'The server declares no tools.';
const changes: Need = (asker) => changingLists(asker).length === 0 && 'The server declares no list that changes.';

const PROBES: { rule: CheckRule; name: string; needs: Need[]; run: (asker: Asker) => Promise<Verdict> }[] = [
  { rule: 'origin', name: 'Foreign Origin', needs: [http], run: foreignOrigin },
  { rule: 'header-validation', name: 'Unknown protocol version', needs: [http, versioned], run: unknownVersion },
  {
    rule: 'header-validation',
    name: 'Version header unlike the body',
    needs: [http, modern],
    run: (asker) => mismatch(asker.idle({ headers: { 'mcp-protocol-version': NEWEST_LEGACY_REVISION } })),
  },
  {
    rule: 'header-validation',
    name: 'Mcp-Method unlike the body',
    needs: [http, modern],
    run: (asker) => mismatch(asker.idle({ headers: { 'mcp-method': 'tools/list' } })),
  },
  {
    rule: 'header-validation',
    name: 'Mcp-Name unlike the body',
    needs: [http, modern, tools],
    run: (asker) => mismatch(asker.ask('tools/call', NO_TOOL_CALL, { headers: { 'mcp-name': `${NO_TOOL}_2` } })),
  },
  {
    rule: 'header-validation',
    name: 'Mcp-Method missing',
    needs: [http, modern],
    run: (asker) => mismatch(asker.idle({ headers: { 'mcp-method': undefined } })),
  },
  { rule: 'unknown-method', name: 'Unknown method', needs: [], run: unknownMethod },
  { rule: 'unknown-tool', name: 'Unknown tool', needs: [tools], run: unknownTool },
  { rule: 'subscription', name: 'Subscription', needs: [modern, changes], run: subscription },
  { rule: 'cancellation', name: 'Late cancellation', needs: [], run: cancellation },
];

export async function probe(
  session: Session,
  mask: (text: string) => string,
  signal: AbortSignal,
): Promise<ProbeResult[]> {
  const asker = new Asker(session, signal);
  const results: ProbeResult[] = [];
  let closed = false;
  void session.peer.whenClosed.then(() => (closed = true));
  for (const { rule, name, needs, run } of PROBES) {
    const whyNot = needs.map((need) => need(asker)).find(Boolean);
    const { outcome, detail }: Verdict = whyNot
      ? { outcome: 'not applicable', detail: whyNot }
      : closed
        ? { outcome: 'not run', detail: 'The connection had ended.' }
        : await run(asker).catch((error: unknown) => verdict(false, asFailure(error).message));
    signal.throwIfAborted();
    results.push({ rule, name, outcome, detail: oneLine(clip(mask(detail), 600)) });
  }
  return results;
}
