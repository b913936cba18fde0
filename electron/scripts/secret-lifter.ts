// Takes the secrets out of what is about to be written into a script, and leaves references in their place.
import { MASKED } from '../../shared/entries.ts';
import { mapTokens } from '../../shared/json.ts';
import { secretNameFor } from '../environment/system-variables.ts';
import { secretsInArguments } from '../secrets/argument-secrets.ts';
import type { Masker } from '../secrets/masker.ts';
import type { Span } from '../secrets/pieces.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { escapeText, splitAtReferences } from './references.ts';

/** The pieces of a wrapped or dumped secret become one reference if no more than this lies between them. */
const WIDEST_GAP = 16;

type Place = Pick<Span, 'name' | 'start' | 'end'>;

/** Where the secrets of a text stand, in full or as placeholders. */
function secretsIn(text: string, masker: Masker): Place[] {
  const masked = Array.from(text.matchAll(MASKED), ({ 0: { length }, 1: name = '', index }) => ({
    name,
    start: index,
    end: index + length,
    share: 1,
  }));
  const spans = [...masker.settle(text, masker.find(text) ?? []), ...masked];
  const places: Place[] = [];
  for (const { name, start, end, share } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = places.at(-1);
    const carriesOn = last?.name === name && share < 1 && start - last.end <= WIDEST_GAP;
    if (last && (carriesOn || start < last.end)) last.end = Math.max(last.end, end);
    else {
      // A `$` before a reference would escape it.
      let from = start;
      while (from > (last?.end ?? 0) && text[from - 1] === '$') from--;
      places.push({ name, start: from, end });
    }
  }
  return places;
}

export class SecretLifter {
  /** The values that nothing else can supply, by the names given to them. */
  readonly added = new Map<string, string>();

  constructor(
    private readonly masker: Masker,
    /** What `${secret:NAME}` stands for at present. */
    private readonly current: (name: string) => string | undefined,
    /** The names that the script refers to. One whose value is not at hand still belongs to its step. */
    private readonly inUse: ReadonlySet<string> = new Set(),
  ) {}

  /** Takes JSON as a script has it, with references. Its secrets may be there in full, or masked already. */
  lift(json: string): string {
    const typed = secretsInArguments(json).flatMap((secret) => {
      const [value = '', ...references] = splitAtReferences(secret.value);
      return references.length > 0 || value.includes('[masked:') ? [] : { ...secret, value };
    });
    this.masker.learn(typed);
    return this.liftKnown(json);
  }

  /** Guesses at no further secrets. */
  liftKnown(json: string): string {
    return mapTokens(this.masker.maskByPlace(json), (token) => {
      if (!/^["\d-]/.test(token)) return token;
      if (!token.startsWith('"')) return this.liftNumber(token);
      const text = JSON.parse(token) as string;
      const lifted = splitAtReferences(text)
        .map((part, index) => this.liftText(part, index % 2 === 0 ? escapeText : String))
        .join('');
      return lifted === text ? token : JSON.stringify(lifted);
    });
  }

  private liftNumber(digits: string): string {
    if (this.masker.mask(digits) === digits) return digits;
    const reference = this.referenceTo(this.masker.nameOf(digits) ?? 'encoded', digits);
    return JSON.stringify(reference.replace(/\}$/, ':number}'));
  }

  private liftText(text: string, escape: (rest: string) => string): string {
    const { masker } = this;
    let [lifted, done] = ['', 0];
    for (const { name, start, end } of secretsIn(text, masker)) {
      const written = text.slice(start, end).replace(MASKED, (whole, its: string) => masker.reveal(its) ?? whole);
      const value = masker.reveal(name);
      // A reference to a secret's plain form cannot put back an encoded one.
      const isPlain = value === undefined || value === written;
      lifted += escape(text.slice(done, start));
      lifted += isPlain ? this.referenceTo(name, value) : this.referenceTo(`${name}_encoded`, written);
      done = end;
    }
    return lifted + escape(text.slice(done));
  }

  /** For text that another masker has masked. A placeholder that is not among its `secrets` stays. */
  liftMasked(text: string, secrets: NamedSecret[]): string {
    return text.replace(MASKED, (whole, name: string) => {
      const value = secrets.find((secret) => secret.name === name)?.value;
      return value === undefined ? whole : this.referenceTo(this.masker.nameOf(value) ?? name, value);
    });
  }

  private referenceTo(known: string, value: string | undefined): string {
    if (value === undefined || this.current(known) === value) return `\${secret:${known}}`;
    // In CI a variable stands in for the keyring, and a shell allows no dot in its name.
    const stem = secretNameFor(known.replace(/^likely\./, '').replace(/\W/g, '_'));
    for (let copy = 1; ; copy++) {
      const name = copy === 1 ? stem : `${stem}_${copy}`;
      const held = this.added.get(name) ?? this.current(name);
      if (held === undefined && !this.inUse.has(name)) this.added.set(name, value);
      else if (held !== value) continue;
      return `\${secret:${name}}`;
    }
  }
}
