import { placeholderFor } from '../../shared/entries.ts';
import { mapTokens } from '../../shared/json.ts';
import type { NamedSecret } from '../environment/secret-rules.ts';
import { NeedleSet } from './needle-set.ts';
import { type Needle, needlesFor } from './needles.ts';

interface Span {
  start: number;
  end: number;
  needle: Needle;
}

/** Replaces known secrets, by value, with named placeholders. */
export class Masker {
  private readonly needles = new NeedleSet();
  private readonly expressions = new Map<Needle, RegExp>();
  private readonly names = new Map<string, string>();
  private readonly values = new Map<string, string>();

  constructor(secrets: NamedSecret[] = []) {
    this.learn(secrets);
  }

  /** A secret is never forgotten. A second value under one name becomes NAME.2. */
  learn(secrets: NamedSecret[]): void {
    for (const secret of secrets) {
      if (this.names.has(secret.value)) continue;
      const stem = secret.name.replace(/[^\w.-]/g, '_') || 'secret';
      let name = stem;
      for (let copy = 2; this.values.has(name); copy++) name = `${stem}.${copy}`;
      this.names.set(secret.value, name);
      this.values.set(name, secret.value);
      for (const needle of needlesFor(name, secret.value)) this.needles.add(needle);
    }
  }

  nameOf(value: string): string | undefined {
    return this.names.get(value);
  }

  reveal(name: string): string | undefined {
    return this.values.get(name);
  }

  readonly mask = (text: string): string => {
    const candidates = this.needles.candidatesIn(text);
    if (!candidates) return text;
    let masked = '';
    let done = 0;
    let lastName: string | undefined;
    for (const { start, end, needle } of this.spansIn(text, candidates)) {
      if (end <= done) continue;
      if (start >= done || needle.name !== lastName) masked += text.slice(done, start) + placeholderFor(needle.name);
      done = end;
      lastName = needle.name;
    }
    return masked + text.slice(done);
  };

  /** Masks valid JSON and keeps it valid. Values without a secret keep their exact text. */
  maskJson(json: string): string {
    if (!this.needles.candidatesIn(json)) return json;
    return mapTokens(json, (token) => {
      if (!/^["\d-]/.test(token) || !this.needles.candidatesIn(token)) return token;
      const content = token.startsWith('"') ? (JSON.parse(token) as string) : token;
      const masked = this.mask(content);
      return masked === content ? token : JSON.stringify(masked);
    });
  }

  private spansIn(text: string, candidates: Set<Needle>): Span[] {
    const spans: Span[] = [];
    for (const needle of candidates) {
      const expression = this.expressions.get(needle) ?? new RegExp(needle.pattern, 'g');
      this.expressions.set(needle, expression);
      for (const match of text.matchAll(expression))
        spans.push({ start: match.index, end: match.index + match[0].length, needle });
    }
    return spans.toSorted((a, b) => a.start - b.start || b.end - a.end);
  }
}
