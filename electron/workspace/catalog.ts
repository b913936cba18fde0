// Everything that a server lists, kept up to date, and the requests for what is not a tool.
import {
  CATALOG_LISTS,
  type CatalogList,
  type Completions,
  type CompletionTarget,
  type ListNotes,
} from '../../shared/catalog.ts';
import { cancelled } from '../../shared/failure.ts';
import { isRecord } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { expandTemplate } from '../../shared/uri-template.ts';
import type { ServerRun } from '../connections/server-run.ts';
import { completionsIn, requestCompletions } from '../protocol/completion.ts';
import type { Reply, RequestOptions } from '../protocol/peer.ts';
import { listsChangedBy, type Session } from '../protocol/session.ts';
import { getSkill, readSkillFile, skillFiles } from '../protocol/skills.ts';
import { watchLists } from '../protocol/subscriptions.ts';
import { isSecretArgument } from '../secrets/argument-secrets.ts';
import type { Masker } from '../secrets/masker.ts';
import { Icons } from './icons.ts';
import { Listing } from './listing.ts';
import { WatchedResources } from './watched-resources.ts';

const MOST_SUGGESTIONS = 100;

/** A URI, or a template with the values of its variables. */
interface ResourceAddress {
  uri: string;
  variables?: [string, string][];
}

export class Catalog {
  readonly lists: Record<CatalogList, Listing>;
  readonly icons = new Icons();
  readonly watched: WatchedResources;
  /** Settles once the newest session's tools are known. */
  toolsListed = Promise.resolve();
  private completing = new AbortController();

  constructor(
    private readonly masker: Masker,
    changed: () => void,
  ) {
    const lists = CATALOG_LISTS.map((kind) => [kind, new Listing(kind, masker, changed)] as const);
    this.lists = Object.fromEntries(lists) as Record<CatalogList, Listing>;
    this.watched = new WatchedResources(masker, changed);
  }

  get figures(): ServerState['lists'] {
    const figures = Object.values(this.lists).map(({ kind, version, items, changes }) => [
      kind,
      { version, count: items.size, changes: changes.length },
    ]);
    return Object.fromEntries(figures) as ServerState['lists'];
  }

  follow(session: Session): void {
    const refresh = (kind: CatalogList): Promise<void> => this.lists[kind].refresh(session);
    const announced = (kinds: readonly CatalogList[]): void => {
      for (const kind of kinds) this.lists[kind].announced(session);
    };
    session.peer.watch((method, params) => {
      if (method.endsWith('/list_changed')) announced(listsChangedBy(method));
      else if (method === 'notifications/resources/updated' && isRecord(params))
        this.watched.updated(String(params.uri));
    });
    void watchLists(session, () => announced(CATALOG_LISTS));
    this.toolsListed = refresh('tools');
    for (const kind of CATALOG_LISTS) if (kind !== 'tools') void refresh(kind);
    this.watched.renew(session);
  }

  notes(kind: CatalogList): ListNotes {
    const listing = this.lists[kind];
    const count = (wanted: string): number => listing.changes.filter(({ change }) => change === wanted).length;
    return {
      counts: { added: count('added'), removed: count('removed'), changed: count('changed') },
      changes: listing.shownChanges(),
      cache: listing.cache,
      iconSites: this.icons
        .unaskedSites(Array.from(listing.items.values(), ({ value }) => value))
        .map(this.masker.mask),
    };
  }

  /** The window knows a listed URI only as it is masked. The secrets in what was typed are learned. */
  uriOf(run: ServerRun, { uri, variables }: ResourceAddress): string {
    const listing = variables ? this.lists.templates : this.lists.resources;
    const admit = (typed: object): Record<string, string> =>
      JSON.parse(run.admit(JSON.stringify(typed))) as Record<string, string>;
    if (!variables) return listing.items.has(uri) ? listing.realKey(uri) : (admit({ uri }).uri ?? uri);
    return expandTemplate(listing.realKey(uri), new Map(Object.entries(admit(Object.fromEntries(variables)))));
  }

  async readSkill(run: ServerRun, uri: string, file: string, options: RequestOptions): Promise<Reply> {
    const listed = this.lists.skills.items.get(uri)?.value;
    const skill = listed ?? (await getSkill(run.session, this.uriOf(run, { uri }), options));
    return readSkillFile(run.session, skill, file, options);
  }

  /** Each request withdraws the one before it. A skill's only argument is the path of a file. */
  async complete(
    session: Session,
    { kind, key }: CompletionTarget | { kind: 'skills'; key: string },
    argument: string,
    typed: Map<string, string>,
  ): Promise<Completions> {
    this.completing.abort(cancelled());
    // Half a secret cannot be masked, so none is sent while it is being typed.
    if (isSecretArgument(argument, typed.get(argument))) return { values: [], more: false };
    for (const [name, value] of typed) if (isSecretArgument(name, value)) typed.delete(name);
    const { signal } = (this.completing = new AbortController());
    const listing = this.lists[kind];
    const { values, more } =
      kind === 'skills'
        ? {
            values: await skillFiles(session, listing.find(key).value, typed.get(argument) ?? '', { signal }),
            more: false,
          }
        : completionsIn(
            await requestCompletions(session, { kind, key: listing.realKey(key) }, argument, typed, { signal }),
          );
    return {
      values: values.slice(0, MOST_SUGGESTIONS).map(this.masker.mask),
      more: more || values.length > MOST_SUGGESTIONS,
    };
  }
}
