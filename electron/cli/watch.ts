// watch: what a server announces, one line each, until it is interrupted.
import { CATALOG_LISTS } from '../../shared/catalog.ts';
import { asFailure, Failure } from '../../shared/failure.ts';
import { oneLine } from '../../shared/format.ts';
import { isRecord } from '../../shared/json.ts';
import { deferred, unlessAborted } from '../base/waiting.ts';
import { LISTS, listsChangedBy } from '../protocol/session.ts';
import { subscribe, watchLists } from '../protocol/subscriptions.ts';
import { Listing } from '../workspace/listing.ts';
import { whileConnected } from './connected.ts';
import { usageError } from './grammar/command.ts';
import type { Context } from './planning.ts';
import { typedWords } from './printing.ts';
import { EXIT } from './terminal.ts';

export function watch(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, operands: uris } = invocation;
  if (flags.count !== undefined && !/^[1-9]\d*$/.test(flags.count)) throw usageError('--count takes a number above 0.');
  let left = Number(flags.count ?? Infinity);
  const enough = deferred();
  const print = (event: Record<string, unknown>, words: string): void => {
    if (left-- <= 0) return;
    const last = left === 0;
    void (
      flags.json ? terminal.printJson(JSON.stringify(event)) : terminal.write(oneLine(terminal.shown.mask(words)))
    ).then(() => (last || terminal.closed) && enough.resolve());
  };

  return whileConnected(context, typedWords(context), async ({ session }, signal) => {
    const listings = CATALOG_LISTS.filter((kind) => session.declares(LISTS[kind].capability)).map((kind) => {
      const listing: Listing = new Listing(kind, terminal.shown, () => {
        if (listing.problem) terminal.note(`warning: ${listing.problem.message}`);
        const { changes } = listing;
        if (changes.length > 0) listing.acceptChanges();
        for (const { key, change, members } of changes)
          print(
            { event: change, list: kind, key, members },
            `${kind}: ${change} ${key}${members.length > 0 ? ` (${members.join(', ')})` : ''}`,
          );
      });
      return listing;
    });
    const refresh = (): Promise<unknown> => Promise.all(listings.map((listing) => listing.refresh(session)));
    session.peer.watch((method, params) => {
      for (const listing of listings) if (listsChangedBy(method).includes(listing.kind)) listing.announced(session);
      if (method === 'notifications/resources/updated' && isRecord(params))
        print({ event: 'updated', uri: params.uri }, `updated ${String(params.uri)}`);
    });
    const watching = watchLists(
      session,
      () => void refresh(),
      (why) => uris.length === 0 && enough.reject(why),
    );
    const activations = uris.map((uri) => {
      const active = deferred();
      subscribe(session, uri, signal, active.resolve).then(
        () => enough.reject(new Failure('protocol', `The server ended the subscription to ${uri}.`)),
        enough.reject,
      );
      return active.promise;
    });
    void Promise.all([refresh(), watching, ...activations]).then(() => terminal.note('Watching. Ctrl+C ends it.'));
    await session.peer
      .whileOpen(signal, (open) => unlessAborted(enough.promise, open))
      .catch((error: unknown) => {
        if (asFailure(error).code !== 'cancelled') throw error;
      });
    return signal.aborted ? EXIT.interrupted : EXIT.fine;
  });
}
