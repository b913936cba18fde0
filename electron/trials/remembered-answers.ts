// A search launches a server dozens of times, and nobody wants to answer its questions at each.
import type { RunAnswerer } from '../connections/server-run.ts';
import { nobody } from '../protocol/client-side.ts';

export class RememberedAnswers {
  private readonly given: Promise<string>[] = [];

  constructor(private readonly answerer: RunAnswerer = nobody) {}

  /** For the first launch. */
  readonly ask: RunAnswerer = (...question) => {
    const answer = this.answerer(...question);
    this.given.push(answer);
    return answer;
  };

  /** For each later one: the same answers, in the same order. */
  repeat(): RunAnswerer {
    const left = [...this.given];
    return (question) => left.shift() ?? nobody(question);
  }
}
