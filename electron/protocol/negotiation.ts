// Finds out which era and revision a server speaks, on one transport.
import { setTimeout as sleep } from 'node:timers/promises';
import { noteEvent, type Timeline } from '../../shared/entries.ts';
import { asFailure, Failure } from '../../shared/failure.ts';
import { isRecord } from '../../shared/json.ts';
import { isLegacy, MODERN_REVISION, NEWEST_LEGACY_REVISION, type Revision, REVISIONS } from '../../shared/revisions.ts';
import { SERVER_INFO_KEY } from '../../shared/summary.ts';
import { unlessAborted } from '../base/waiting.ts';
import { CLIENT_INFO } from './outgoing.ts';
import type { Peer, Reply } from './peer.ts';
import { RPC, saysLegacy } from './rpc-errors.ts';

const PROBE_PATIENCE = 5000;
const SECOND_PATIENCE = 15_000;
/** Replies may come out of order. */
const OVERTAKING_TIME = 1000;

export interface ServerDetails {
  negotiatedProtocolVersion: Revision;
  /** Undefined for a session resumed from its id alone. */
  serverCapabilities?: Record<string, unknown>;
  serverInfo: Record<string, unknown>;
  serverInstructions?: string;
}

type ProbeOutcome = { details: ServerDetails } | { offer: Revision };

function detailsOf(version: Revision, result: Record<string, unknown>): ServerDetails {
  const serverInfo = result.serverInfo ?? (isRecord(result._meta) ? result._meta[SERVER_INFO_KEY] : undefined);
  return {
    negotiatedProtocolVersion: version,
    serverCapabilities: isRecord(result.capabilities) ? result.capabilities : {},
    serverInfo: isRecord(serverInfo) ? serverInfo : {},
    serverInstructions: typeof result.instructions === 'string' ? result.instructions : undefined,
  };
}

function versionsListedBy({ details: { rpc } }: Failure): unknown[] | undefined {
  return rpc?.code === RPC.unsupportedVersion && isRecord(rpc.data) && Array.isArray(rpc.data.supported)
    ? rpc.data.supported
    : undefined;
}

/** An SSE server may word its "no POST here" as a JSON-RPC error. Any other one shows that POSTs are understood. */
function showsStreamable({ details: { status, rpc } }: Failure): boolean {
  if (!rpc) return false;
  const modernErrors: number[] = [RPC.headerMismatch, RPC.missingCapability, RPC.unsupportedVersion];
  return (status !== 404 && status !== 405) || modernErrors.includes(rpc.code);
}

export class Negotiation {
  /** A server that dies before it has answered the probe may have died of the probe. */
  probeUnanswered = false;
  private probeUnderstood = false;
  private probeTimedOut = false;

  constructor(
    private readonly peer: Peer,
    private readonly timeline: Timeline,
    private readonly pinned: Revision | undefined,
    private readonly signal: AbortSignal,
  ) {}

  async run(skipProbe: boolean): Promise<ServerDetails> {
    const outcome =
      isLegacy(this.pinned) || skipProbe
        ? { offer: this.pinned ?? NEWEST_LEGACY_REVISION }
        : await this.probe(this.pinned ? 0 : PROBE_PATIENCE);
    if ('details' in outcome) return outcome.details;
    try {
      return await this.initialize(outcome.offer);
    } catch (error) {
      const failure = asFailure(error);
      const namesModern = versionsListedBy(failure)?.includes(MODERN_REVISION);
      // A slow server can miss the probe's five seconds and still be modern, and not every one then says so.
      const mayBeModern = namesModern || (this.probeTimedOut && ['rpc', 'protocol'].includes(failure.code));
      if (this.pinned || this.peer.transport.kind === 'sse' || !mayBeModern) throw error;
      const second = await this.probe(namesModern ? 0 : SECOND_PATIENCE, true);
      if ('details' in second) return second.details;
      throw error;
    }
  }

  /** Takes the failure that `run` ended in. */
  suggestsSse(failure: Failure): boolean {
    return ['http', 'rpc'].includes(failure.code) && !this.probeUnderstood && !showsStreamable(failure);
  }

  private async probe(timeout: number, repeated = false): Promise<ProbeOutcome> {
    this.peer.envelope = { version: MODERN_REVISION, capabilities: this.peer.client.capabilities(MODERN_REVISION) };
    this.probeUnanswered = true;
    let listed: unknown[] | undefined;
    let reason = 'answered without a list of versions';
    try {
      const { result } = await this.discover(timeout);
      this.probeUnanswered = false;
      listed = Array.isArray(result.supportedVersions) ? result.supportedVersions : undefined;
      if (listed?.includes(MODERN_REVISION)) return { details: detailsOf(MODERN_REVISION, result) };
    } catch (error) {
      const failure = asFailure(error);
      const timedOut = failure.details.unanswered === true;
      this.probeTimedOut = timedOut;
      this.probeUnanswered &&= failure.code !== 'rpc';
      this.probeUnderstood ||= showsStreamable(failure);
      if (this.pinned || !saysLegacy(failure)) throw failure;
      listed = versionsListedBy(failure);
      if (listed?.includes(MODERN_REVISION)) {
        if (repeated) throw failure;
        return this.probe(timeout, true);
      }
      reason = timedOut ? 'was not answered' : 'was refused';
    }
    const offer = listed ? REVISIONS.find((revision) => listed.includes(revision)) : NEWEST_LEGACY_REVISION;
    if (!offer || this.pinned) throw this.noCommonRevision(listed ?? []);
    noteEvent(
      this.timeline,
      'legacy server',
      `server/discover ${listed ? 'named only older revisions' : reason}, as is normal before ${MODERN_REVISION}. Using initialize.`,
    );
    return { offer };
  }

  /** A debugger stops the time limit. A server that then answers a ping is running, and has ignored the probe. */
  private async discover(timeout: number): Promise<Reply> {
    const { peer } = this;
    const over = new AbortController();
    const signal = AbortSignal.any([this.signal, over.signal]);
    const tellSilenceFromPause = async (): Promise<void> => {
      await sleep(timeout, undefined, { signal });
      if (!peer.transport.debugger?.holds) return;
      await peer.request('ping').catch(() => {});
      await sleep(OVERTAKING_TIME, undefined, { signal });
      over.abort(new Failure('timeout', 'The server answered a later ping, but not this.', { unanswered: true }));
    };
    if (timeout > 0 && peer.transport.debugger) tellSilenceFromPause().catch(() => {});
    return peer.request('server/discover', undefined, { signal, timeout }).finally(() => over.abort());
  }

  private async initialize(offer: Revision): Promise<ServerDetails> {
    this.peer.envelope = {};
    const params = JSON.stringify({
      protocolVersion: offer,
      capabilities: this.peer.client.capabilities(offer),
      clientInfo: CLIENT_INFO,
    });
    const { result } = await this.peer.request('initialize', params, { signal: this.signal });
    this.probeUnanswered = false;
    const version = result.protocolVersion;
    if (!isLegacy(version) || (this.pinned && version !== this.pinned)) throw this.noCommonRevision([version]);
    this.peer.envelope = { version };
    this.peer.transport.useVersion?.(version);
    await unlessAborted(this.peer.notify('notifications/initialized'), this.signal);
    this.peer.transport.sessionOpened?.();
    return detailsOf(version, result);
  }

  private noCommonRevision(offered: unknown[]): Failure {
    const names = offered.map((version) => JSON.stringify(version ?? null)).join(', ') || 'no revision';
    if (this.pinned)
      return new Failure('protocol', `The revision is pinned to ${this.pinned}, but the server offers ${names}.`, {
        hint: 'Unpin it, or pin one that the server offers.',
      });
    const why = offered.includes(MODERN_REVISION)
      ? 'in reply to initialize, which that revision does not have'
      : `and Porthole speaks ${REVISIONS.join(', ')}`;
    return new Failure('protocol', `The server offers ${names}, ${why}.`);
  }
}
