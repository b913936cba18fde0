import { placeholderFor, type Sighting } from '../../shared/entries.ts';
import { mapTokens } from '../../shared/json.ts';
import type { NamedSecret } from './secret-rules.ts';
import { NeedleSet } from './needle-set.ts';
import { type Needle, needlesFor } from './needles.ts';

interface Span {
  start: number;
  end: number;
  needle: Needle;
}

function encodingOf({ encoding }: Needle, found: string, secret: string): string {
  if (encoding !== 'plain' || secret.includes(found)) return encoding;
  return found.includes('\\') && !/%[\da-f]{2}/i.test(found) ? 'JSON-escaped' : 'URL-encoded';
}

/** Replaces known secrets, by value, with named placeholders. The same pass tells which it met. */
export class Masker {
  private readonly needles = new NeedleSet();
  private readonly expressions = new Map<Needle, RegExp>();
  private readonly names = new Map<string, string>();
  private readonly secrets = new Map<string, NamedSecret>();

  constructor(secrets: NamedSecret[] = []) {
    this.learn(secrets);
  }

  /** A secret is kept until it is called harmless. A second value under one name becomes NAME.2. */
  learn(secrets: NamedSecret[]): void {
    for (const secret of secrets) {
      const known = this.secrets.get(this.names.get(secret.value) ?? '');
      if (known && (known.role === 'harmless' || secret.role === 'harmless')) known.role = secret.role;
      if (known || secret.role === 'harmless') continue;
      const stem = (secret.role === 'decoy' ? 'decoy.' : '') + (secret.name.replace(/[^\w.-]/g, '_') || 'secret');
      let name = stem;
      for (let copy = 2; this.secrets.has(name); copy++) name = `${stem}.${copy}`;
      this.names.set(secret.value, name);
      this.secrets.set(name, { ...secret });
      for (const needle of needlesFor(name, secret.value)) this.needles.add(needle);
    }
  }

  nameOf(value: string): string | undefined {
    return this.names.get(value);
  }

  reveal(name: string): string | undefined {
    return this.secrets.get(name)?.value;
  }

  readonly mask = (text: string): string => this.maskText(text);

  /** Adds to `seen` each secret that a server has no business repeating, in the order met. */
  maskText(text: string, seen?: Sighting[]): string {
    const candidates = this.needles.candidatesIn(text);
    if (!candidates) return text;
    let masked = '';
    let done = 0;
    let lastName: string | undefined;
    for (const { start, end, needle } of this.spansIn(text, candidates)) {
      const secret = this.secrets.get(needle.name);
      if (end <= done || !secret || secret.role === 'harmless') continue;
      if (start >= done || needle.name !== lastName) {
        masked += text.slice(done, start) + placeholderFor(needle.name);
        if (secret.role !== 'quiet')
          seen?.push({
            variable: secret.name,
            decoy: secret.role === 'decoy',
            encoding: encodingOf(needle, text.slice(start, end), secret.value),
          });
      }
      done = end;
      lastName = needle.name;
    }
    return masked + text.slice(done);
  }

  /** Masks valid JSON and keeps it valid. Values without a secret keep their exact text. */
  maskJson(json: string, seen?: Sighting[]): string {
    if (!this.needles.candidatesIn(json)) return json;
    return mapTokens(json, (token) => {
      if (!/^["\d-]/.test(token) || !this.needles.candidatesIn(token)) return token;
      const content = token.startsWith('"') ? (JSON.parse(token) as string) : token;
      const masked = this.maskText(content, seen);
      return masked === content ? token : JSON.stringify(masked);
    });
  }

  sightingsIn(text: string): Sighting[] {
    const seen: Sighting[] = [];
    this.maskText(text, seen);
    return seen;
  }

  private spansIn(text: string, candidates: Set<Needle>): Span[] {
    const spans: Span[] = [];
    for (const needle of candidates) {
      const expression = this.expressions.get(needle) ?? new RegExp(needle.pattern(), 'g');
      this.expressions.set(needle, expression);
      for (const match of text.matchAll(expression))
        spans.push({ start: match.index, end: match.index + match[0].length, needle });
    }
    return spans.toSorted((a, b) => a.start - b.start || b.end - a.end);
  }
}
