// Recognizes the user's files in what a server sends, by a few samples of each file that it has read.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { orNothing } from '../base/or-nothing.ts';
import { isSettingsFile } from '../sandbox/settings-files.ts';
import { Masker } from '../secrets/masker.ts';

export const MOST_FOLLOWED = 1000;
const SAMPLES = 8;
/** A multiple of three, like each sample's place, so that its base64 is a part of the file's. */
const SAMPLE_BYTES = 48;
const SHORTEST_SAMPLE = 16;
/** Padding and rules of dashes are in many texts. */
const LEAST_VARIETY = 10;
/** Of a sample, and of the samples of a file. */
const MOST_OF = 0.75;
const CODE = /\.([cm]?[jt]sx?|map|py[ci]?|rb|php|pl|sh|go|rs|java|class|jar|cs|dll|so|node|wasm)$/;
/** These exist to be sent. */
const QUERY = /\.(graphql|gql)$/;

export const isCode = (path: string): boolean => CODE.test(path);

interface Followed {
  path: string;
  /** For each sample, the names of its forms. */
  samples: string[][];
}

function samplesOf(realPath: string): Buffer[] {
  const descriptor = openSync(realPath, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const count = Math.min(SAMPLES, Math.ceil(size / SAMPLE_BYTES));
    return Array.from({ length: count }, (_, index) => {
      const place = Math.max(0, size - SAMPLE_BYTES) * (index / Math.max(1, count - 1));
      const bytes = Buffer.alloc(SAMPLE_BYTES);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, SAMPLE_BYTES, 3 * Math.floor(place / 3)));
    });
  } finally {
    closeSync(descriptor);
  }
}

/** What is sent is read as text, in which bytes that are not text survive only as base64. */
function formsOf(bytes: Buffer): string[] {
  const text = String(bytes)
    .replace(/^[\ufeff\ufffd]+|\ufffd+$/g, '')
    .trim();
  const forms = text.includes('\ufffd') || text.includes('\0') ? [text, bytes.toString('base64')] : [text];
  return forms.filter((form) => form.length >= SHORTEST_SAMPLE && new Set(form).size >= LEAST_VARIETY);
}

export class SentFiles {
  private readonly masker = new Masker();
  private readonly paths = new Set<string>();
  /** Sampled only once something is sent, since many servers send nothing. */
  private readonly waiting: [path: string, realPath: string][] = [];
  private readonly followed: Followed[] = [];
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
    const found = new Set(this.masker.find(text)?.flatMap(({ name, share }) => (share >= MOST_OF ? name : [])));
    if (found.size === 0) return [];
    const received = new Set([...(this.received.get(host) ?? []), ...found]);
    this.received.set(host, received);
    return this.followed.flatMap(({ path, samples }) => {
      const countIn = (names: Set<string>): number =>
        samples.filter((forms) => forms.some((name) => names.has(name))).length;
      // A server's requests quote its code and its settings, so only most of such a file counts as the file.
      const enough = isCode(path) || isSettingsFile(path) ? samples.length * MOST_OF : 1;
      return countIn(found) > 0 && countIn(received) >= enough ? path : [];
    });
  }

  private sample(path: string, realPath: string): void {
    const samples = (orNothing(() => samplesOf(realPath)) ?? []).map(formsOf).filter((forms) => forms.length > 0);
    this.masker.learn(samples.flat().map((value) => ({ name: 'sample', value })));
    const named = samples.map((forms) => forms.flatMap((value) => this.masker.nameOf(value) ?? []));
    this.followed.push({ path, samples: named });
  }
}
