export function formatWhen(instant: string): string {
  const date = new Date(instant);
  const time = date.toTimeString().slice(0, 5);
  return date.toDateString() === new Date().toDateString()
    ? `today ${time}`
    : `${date.toDateString().slice(4, 10)} ${time}`;
}
