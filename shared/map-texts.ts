/** A copy of plain data, with each text in it changed. */
export function mapTexts<Value>(value: Value, change: (text: string) => string): Value {
  return JSON.parse(
    JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? change(part) : part)),
  ) as Value;
}
