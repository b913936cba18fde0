/** For a question to which an error, such as a missing file, is an answer. */
export function orNothing<Value>(ask: () => Value): Value | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}
