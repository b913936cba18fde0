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

const WIDEST_COLUMN = 80;

/** After a cell that is too long for any column, its row goes on in the next line, so that the columns stay aligned. */
export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => {
      const length = row[column]?.length ?? 0;
      return length > WIDEST_COLUMN ? widest : Math.max(widest, length);
    }, 0),
  );
  const padded = (cell: string, column: number): string => {
    if (cell.length <= WIDEST_COLUMN) return cell.padEnd(widths[column] ?? 0);
    const end = widths.slice(0, column + 1).reduce((sum, width) => sum + width, 2 * column);
    return `${cell}\n${' '.repeat(end)}`;
  };
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}
