// Recognizes the user's files in what a server sends, by a few samples of each file that it has read.
import { orNothing } from '../base/or-nothing.ts';
import { isSettingsFile } from '../sandbox/settings-files.ts';
import { SampleIndex, samplesOf } from './samples.ts';

export const MOST_FOLLOWED = 1000;
const MOST_OF = 0.75;
const CODE = /\.([cm]?[jt]sx?|map|py[ci]?|rb|php|pl|sh|go|rs|java|class|jar|cs|dll|so|node|wasm)$/;
/** These exist to be sent. */
const QUERY = /\.(graphql|gql)$/;

export const isCode = (path: string): boolean => CODE.test(path);

export class SentFiles {
  private readonly index = new SampleIndex();
  private readonly paths = new Set<string>();
  /** Sampled only once something is sent, since many servers send nothing. */
  private readonly waiting: [path: string, realPath: string][] = [];
  private readonly followed: { path: string; samples: string[] }[] = [];
  /** The samples that each host has been sent, in one request or in many. */
  private readonly received = new Map<string, Set<string>>();

  /** Gives false if there are too many to follow this one. */
  follow(path: string, realPath: string): boolean {
    if (this.paths.has(path) || QUERY.test(path)) return true;
    if (this.paths.size === MOST_FOLLOWED) return false;
    this.paths.add(path);
    this.waiting.push([path, realPath]);
    return true;
  }

  /** The files that `text` adds to, and of which `host` now has enough. */
  sentIn(text: string, host: string): string[] {
    for (const [path, realPath] of this.waiting.splice(0)) this.sample(path, realPath);
    const found = this.index.foundIn(text);
    if (found.size === 0) return [];
    const received = new Set([...(this.received.get(host) ?? []), ...found]);
    this.received.set(host, received);
    return this.followed.flatMap(({ path, samples }) => {
      const countIn = (some: Set<string>): number => samples.filter((sample) => some.has(sample)).length;
      // A server's requests quote its code and its settings, so only most of such a file counts as the file.
      const enough = isCode(path) || isSettingsFile(path) ? samples.length * MOST_OF : 1;
      return countIn(found) > 0 && countIn(received) >= enough ? path : [];
    });
  }

  private sample(path: string, realPath: string): void {
    const samples = orNothing(() => samplesOf(realPath)) ?? [];
    for (const sample of samples) this.index.add(sample);
    this.followed.push({ path, samples });
  }
}
