// Takes the secrets out of what is about to be written into a script, and leaves references in their place.
import { MASKED } from '../../shared/entries.ts';
import { mapTokens } from '../../shared/json.ts';
import { secretsInArguments } from '../secrets/argument-secrets.ts';
import type { Masker } from '../secrets/masker.ts';
import { isTypedOut } from './script-plans.ts';

export class SecretLifter {
  /** The values that nothing else can supply, by the names given to them. */
  readonly added = new Map<string, string>();

  constructor(
    private readonly masker: Masker,
    /** What `${secret:NAME}` stands for at present. */
    private readonly current: (name: string) => string | undefined,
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
    return mapTokens(json, (token) => {
      if (!/^["\d-]/.test(token)) return token;
      const text = token.startsWith('"') ? (JSON.parse(token) as string) : token;
      const masked = masker.mask(text);
      if (masked.search(MASKED) === -1) return token;
      // A secret that was encoded cannot be put back by a reference to its plain form.
      if (restore(masked) !== restore(text)) return JSON.stringify(this.referenceTo('encoded', restore(text)));
      return JSON.stringify(masked.replace(MASKED, (_, name: string) => this.referenceTo(name, masker.reveal(name))));
    });
  }

  private referenceTo(stem: string, value: string | undefined): string {
    let name = stem;
    const held = (): string | undefined => this.added.get(name) ?? this.current(name);
    for (let copy = 2; value !== undefined && (held() ?? value) !== value; copy++) name = `${stem}_${copy}`;
    if (value !== undefined && held() === undefined) this.added.set(name, value);
    return `\${secret:${name}}`;
  }
}
