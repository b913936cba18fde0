// Takes the secrets out of what is about to be written into a script, and leaves references in their place.
import { MASKED } from '../../shared/entries.ts';
import { mapTokens } from '../../shared/json.ts';
import { secretNameFor } from '../environment/system-variables.ts';
import { secretsInArguments } from '../secrets/argument-secrets.ts';
import type { Masker } from '../secrets/masker.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { isTypedOut } from './script-plans.ts';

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

  /** Takes JSON whose secrets may be there in full, or masked already. */
  lift(json: string): string {
    const { masker } = this;
    masker.learn(secretsInArguments(json).filter(isTypedOut));
    return this.liftKnown(json);
  }

  /** Guesses at no further secrets. */
  liftKnown(json: string): string {
    const { masker } = this;
    const restore = (text: string): string =>
      text.replace(MASKED, (whole, name: string) => masker.reveal(name) ?? whole);
    return mapTokens(masker.maskByPlace(json), (token) => {
      if (!/^["\d-]/.test(token)) return token;
      const text = token.startsWith('"') ? (JSON.parse(token) as string) : token;
      const masked = masker.mask(text);
      if (masked.search(MASKED) === -1) return token;
      // A secret that was encoded cannot be put back by a reference to its plain form.
      if (restore(masked) !== restore(text)) return JSON.stringify(this.referenceTo('encoded', restore(text)));
      return JSON.stringify(masked.replace(MASKED, (_, name: string) => this.referenceTo(name, masker.reveal(name))));
    });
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
