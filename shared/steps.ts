/** Long work, written as a generator that yields wherever other work may go first. */
export type Steps<Value = void> = Generator<void, Value, void>;

/** Takes all the steps without a pause. */
export function atOnce<Value>(steps: Steps<Value>): Value {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
