// The archives that a package index links to. A launcher may fetch those too, wherever they are kept.
import { Readable, Transform } from 'node:stream';
import { text } from 'node:stream/consumers';
import { isRecord, tryParseJson } from '../../../shared/json.ts';
import type { NetworkPolicy, Registry } from '../../../shared/observations.ts';
import { decompressed } from '../../base/content-codings.ts';
import { isOwnMachine } from '../../base/host-rules.ts';
import { headerOf } from './request-head.ts';
import type { Reply } from './upstream.ts';

const ARCHIVE = /\.(whl|tgz|zip|tar\.\w+)$/;
/** Most indexes keep their files themselves, so a reply is read only once another host is asked, or beyond this. */
const MOST_UNREAD = 32 * 2 ** 20;

interface Page {
  address: string;
  registry: Registry;
  headers: Reply['headers'];
  chunks: Buffer[];
}

const field = (value: unknown, key: string): unknown => (isRecord(value) ? value[key] : undefined);
const itemsOf = (value: unknown): unknown[] => (typeof value === 'object' && value ? Object.values(value) : []);

/** Only where the index names a file. A package's author writes the rest of the reply, and must not choose a host. */
function linksIn(body: string, type: string): unknown[] {
  if (type.includes('html'))
    return Array.from(body.matchAll(/<a\s[^<>]*?href=["']([^"'<>]+)/gi), ([, link = '']) =>
      link.replaceAll('&amp;', '&'),
    );
  const listing = tryParseJson(body);
  return [
    ...itemsOf(field(listing, 'files')).map((file) => field(file, 'url')),
    ...itemsOf(field(listing, 'versions')).map((version) => field(field(version, 'dist'), 'tarball')),
  ];
}

/** A wheel's metadata lies beside it. */
function keyOf({ origin, pathname, search }: URL): string {
  return origin + pathname.replace(/\.metadata$/, '') + search;
}

export class LinkedFiles {
  private readonly files = new Map<string, Registry>();
  private readonly unread: Page[] = [];
  private unreadSize = 0;
  private reading = Promise.resolve();

  constructor(private readonly policy: NetworkPolicy) {}

  /** Whether an index that is still open has linked to this very address. */
  async has(address: string): Promise<boolean> {
    if (!this.policy.registries?.length || !URL.canParse(address)) return false;
    await this.read();
    return this.linkerOf(new URL(address)) !== undefined;
  }

  /** The steps for a reply's body to pass through, so that its links become known. */
  note(address: string, { headers, status }: Reply): Transform[] {
    const url = new URL(address);
    const registry = this.policy.registries?.find(({ url: root, index = root }) => url.href.startsWith(index));
    const location = headerOf(headers, 'location');
    const isArchive = ARCHIVE.test(url.pathname.replace(/\.metadata$/, ''));
    const host = this.policy.registries?.find(({ url: root }) => new URL(root).origin === url.origin);
    const redirector = this.linkerOf(url) ?? (isArchive ? host : undefined);
    if (redirector && location && status >= 300) this.add(location, address, redirector);
    if (!registry || isArchive || status !== 200 || !/json|html/.test(headerOf(headers, 'content-type'))) return [];
    const chunks: Buffer[] = [];
    const copy = new Transform({
      transform: (chunk: Buffer, _encoding, done) => {
        chunks.push(chunk);
        this.unreadSize += chunk.length;
        done(null, chunk);
      },
      flush: (done) => {
        this.unread.push({ address, registry, headers, chunks });
        if (this.unreadSize > MOST_UNREAD) void this.read();
        done();
      },
    });
    return [copy];
  }

  private linkerOf(url: URL): Registry | undefined {
    const registry = this.files.get(keyOf(url));
    return registry && this.policy.registries?.includes(registry) ? registry : undefined;
  }

  private read(): Promise<void> {
    this.unreadSize = 0;
    for (const page of this.unread.splice(0)) this.reading = this.reading.then(() => this.readPage(page));
    return this.reading;
  }

  private async readPage({ address, registry, headers, chunks }: Page): Promise<void> {
    // The launcher cannot read a broken reply either, and says so itself.
    const body = await text(decompressed(Readable.from(chunks), headerOf(headers, 'content-encoding'))).catch(() => '');
    for (const link of linksIn(body, headerOf(headers, 'content-type')))
      if (typeof link === 'string' && ARCHIVE.test(link.replace(/[?#].*/, ''))) this.add(link, address, registry);
  }

  /** A link leads neither from TLS to plain HTTP, nor from elsewhere to the user's own machine. */
  private add(link: string, base: string, registry: Registry): void {
    if (!URL.canParse(link, base)) return;
    const [to, from] = [new URL(link, base), new URL(base)];
    const isSafe =
      ['https:', from.protocol].includes(to.protocol) && (!isOwnMachine(to.hostname) || isOwnMachine(from.hostname));
    if (isSafe) this.files.set(keyOf(to), registry);
  }
}
