// Keeps entries back while a secret in them may yet be learned. A capture is never rewritten.
import type { EntryKind } from '../../shared/entries.ts';
import type { Failure } from '../../shared/failure.ts';
import type { JsonNode } from '../../shared/json.ts';
import { maskEntry } from '../capture/exports.ts';
import type { LineSink } from '../capture/recorder.ts';
import type { Masker } from '../secrets/masker.ts';

/** A server that floods ends the holding, rather than fill memory. */
const MOST_HELD_CHARACTERS = 32_000_000;

export class HoldingSink implements LineSink {
  private held: { entries: [line: string, kind: EntryKind][]; characters: number; secretsKnown: number } | undefined;

  constructor(
    private readonly sink: LineSink,
    private readonly masker: Masker,
  ) {}

  get nextNumber(): number {
    return this.sink.nextNumber + (this.held?.entries.length ?? 0);
  }

  elapsed(): number {
    return this.sink.elapsed();
  }

  refusal(): Failure | undefined {
    return this.sink.refusal?.();
  }

  append(line: string, kind: EntryKind, indexed?: JsonNode): void {
    const { held } = this;
    if (!held) return this.sink.append(line, kind, indexed);
    held.entries.push([line, kind]);
    held.characters += line.length;
    if (held.characters > MOST_HELD_CHARACTERS) this.release();
  }

  hold(): void {
    this.held ??= { entries: [], characters: 0, secretsKnown: this.masker.known().length };
  }

  /** Writes the entries with their own numbers and times, masked with all that is known now. */
  release(): void {
    const { held, masker } = this;
    if (!held) return;
    this.held = undefined;
    const hasLearned = masker.known().length !== held.secretsKnown;
    for (const [line, kind] of held.entries) this.sink.append(hasLearned ? maskEntry(line, masker) : line, kind);
  }
}
