// Icons of servers and of what they list. One that lives on a site is fetched only once the user has asked.
import { isRecord } from '../../shared/json.ts';

const LARGEST_ICON = 1_000_000;
const MOST_FETCHED = 500;
const PATIENCE = 10_000;
const IMAGE_TYPE = String.raw`image/(png|jpe?g|webp|gif|svg\+xml)`;
const INLINE = new RegExp(`^data:${IMAGE_TYPE}[;,]`, 'i');
const SERVED = new RegExp(`^${IMAGE_TYPE}`, 'i');

type Item = Record<string, unknown>;
export type Theme = 'light' | 'dark';

const isInline = (src: string): boolean => INLINE.test(src) && src.length <= LARGEST_ICON;
const isRemote = (src: string): boolean => /^https?:\/\//i.test(src) && URL.canParse(src);

/** Those that can be shown, the ones for `theme` first. */
function sourcesOf({ icons }: Item, theme?: Theme): string[] {
  const all = Array.isArray(icons) ? icons.filter(isRecord) : [];
  const misfit = (icon: Item): number => (icon.theme === theme ? 0 : icon.theme === undefined ? 1 : 2);
  return all
    .toSorted((a, b) => misfit(a) - misfit(b))
    .flatMap(({ src }) => (typeof src === 'string' && (isInline(src) || isRemote(src)) ? src : []));
}

export function hasIcon(item: Item): boolean {
  return item.icons !== undefined && sourcesOf(item).length > 0;
}

async function download(url: string): Promise<string | undefined> {
  const response = await fetch(url, { redirect: 'error', credentials: 'omit', signal: AbortSignal.timeout(PATIENCE) });
  const [type] = SERVED.exec(response.headers.get('content-type') ?? '') ?? [];
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if (!response.ok || !type || (size += chunk.length) > LARGEST_ICON) return undefined;
    chunks.push(chunk);
  }
  return size > 0 ? `data:${type};base64,${Buffer.concat(chunks).toString('base64')}` : undefined;
}

export class Icons {
  private readonly allowed = new Set<string>();
  private readonly fetched = new Map<string, Promise<string | undefined>>();

  /** The sites that these items would need, and that the user has not allowed. */
  unaskedSites(items: Iterable<Item>): string[] {
    const sites = new Set<string>();
    for (const item of items) {
      const sources = item.icons === undefined ? [] : sourcesOf(item);
      if (!sources.some(isInline)) for (const src of sources) sites.add(new URL(src).host);
    }
    return [...sites].filter((site) => !this.allowed.has(site));
  }

  allow(sites: string[]): void {
    for (const site of sites) this.allowed.add(site);
    this.fetched.clear();
  }

  /** As a data: URI. */
  async of(item: Item, theme: Theme): Promise<string | undefined> {
    const sources = sourcesOf(item, theme);
    const src = sources.find(isInline) ?? sources.find((url) => this.allowed.has(new URL(url).host));
    if (src === undefined || isInline(src)) return src;
    if (this.fetched.size === MOST_FETCHED) this.fetched.clear();
    const fetching = this.fetched.get(src) ?? download(src).catch(() => undefined);
    this.fetched.set(src, fetching);
    return fetching;
  }
}
