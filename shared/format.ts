export function formatCount(count: number): string {
  // Not toLocaleString: loading its locale data adds tens of milliseconds to a command.
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatDuration(ms: number): string {
  if (ms < 9.95) return `${Number(ms.toFixed(1))} ms`;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  return `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 1))} s`;
}

export function formatSize(bytes: number): string {
  const step = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const scaled = bytes / 1000 ** step;
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))} ${['B', 'kB', 'MB', 'GB'][step]}`;
}

export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  // Half a placeholder would be taken for a credential when the text is masked again.
  return `${text.slice(0, length - 1).replace(/\[masked:[\w.-]*$/, '')}…`;
}

/** Spells out characters that would drive a terminal or reorder what is shown. Tabs and line ends stay. */
export function showControls(text: string): string {
  return text.replace(
    /[^\P{Cc}\t\n\r]|\r(?!\n)|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function oneLine(text: string): string {
  // Only from the start of a run of white space: trying each place in a long one takes quadratic time.
  return /[\r\n\t]/.test(text) ? text.replace(/(?<!\s)\s*[\r\n\t]\s*/g, ' ') : text;
}

export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, Math.min(row[column]?.length ?? 0, 48)), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
