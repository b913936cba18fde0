// The cells of tables that are printed as text: Markdown, a database's client, `console.table`, CSV.

export interface Cell {
  /** Its column's heading, or the label in the cell before it. */
  name: string;
  value: string;
  at: number;
}

type Unnamed = Omit<Cell, 'name'>;

const HEADING = /^["']?[\p{L}(#_][\p{L}\d_ ().#-]{0,63}["']?$|^$/u;
/** The line under the headings, or between rows. */
const RULE = /^[\s|:+=\u2500-\u257f-]+$/;
const SEPARATORS = [/[|│┃]/, /\t/, /,/];
const LONGEST_ROW = 4096;

function cellsOf(line: string, at: number, separator: RegExp): Unnamed[] {
  // In CSV a quoted cell may hold commas.
  const masked = separator.source === ',' ? line.replace(/"[^"]*"/g, ({ length }) => '"'.repeat(length)) : line;
  let start = 0;
  return masked.split(separator).map(({ length }) => {
    const written = line.slice(start, start + length);
    const value = written.trim().replace(/^(["'`]|\*\*)(.+)\1$/, '$2');
    const cell = { value, at: at + start + written.indexOf(value) };
    start += length + 1;
    return cell;
  });
}

function separatorOf(line: string): RegExp | undefined {
  const separator = SEPARATORS.find((one) => one.test(line));
  // A list in a sentence or in code has a space after each comma.
  return separator?.source === ',' && /, |,$|^\s/.test(line) ? undefined : separator;
}

/** Those under a heading, or beside a label, that `isWanted`. */
export function tableCells(text: string, isWanted: (name: string) => boolean): Cell[] {
  const isLabel = (value: string): boolean => HEADING.test(value) && isWanted(value);
  const besideLabels = (row: Unnamed[]): Cell[] =>
    row.flatMap((cell, at) => {
      const name = row[at - 1]?.value ?? '';
      return /^(?=.*\d)\S{8,}$/.test(cell.value) && isLabel(name) ? { ...cell, name } : [];
    });
  const found: Cell[] = [];
  /** A column that is not wanted has no name. */
  let table: { separator: RegExp; names: string[] } | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    if (line.length > LONGEST_ROW || RULE.test(line)) continue;
    const row = table ? cellsOf(line, index, table.separator) : [];
    if (table?.names.length === row.length) {
      const { names } = table;
      found.push(...besideLabels(row), ...row.flatMap((cell, at) => (names[at] ? { ...cell, name: names[at] } : [])));
      continue;
    }
    const separator = separatorOf(line);
    const firstRow = separator ? cellsOf(line, index, separator) : [];
    const beside = besideLabels(firstRow);
    found.push(...beside);
    const isHeading = beside.length === 0 && firstRow.every(({ value }) => HEADING.test(value));
    table = separator && { separator, names: firstRow.map(({ value }) => (isHeading && isLabel(value) ? value : '')) };
  }
  return found;
}
