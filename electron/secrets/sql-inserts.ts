// In `INSERT INTO users (name, password) VALUES ('ann', 'x')`, only its place says what a value is.
import type { Finding } from './secret-rules.ts';

export const INSERT = /\b(?:INTO|[Ii]nto)\s[^(;]{1,200}\(([^()]{1,2000})\)\s{0,80}(?:VALUES|[Vv]alues)\s{0,80}(?=\()/g;
/** A text, a sign between values, or anything else. */
const TOKEN = /'([^']*(?:''[^']*){0,50})'|[(),]|[^'(),;]+/y;
const SECRET_COLUMN = /(?:pass(?:word|wd|phrase)|pwd|api_?key|secret|(?:access|refresh|api|auth)_?token)\W*$/i;
const PARAMETER = /^(?:%s|\?|\$\w+|\$?\{.*\}|<[\w -]+>|["+] ?[+"].*)$/;

/** Of the texts in a call, as in `crypt('x', gen_salt('bf'))`, the first is the secret. */
function readRows(sql: string, from: number, isSecret: boolean[]): [found: Finding[], end: number] {
  const found: Finding[] = [];
  let [at, depth, column] = [from, 0, 0];
  let isFilled = false;
  for (let token; (TOKEN.lastIndex = at), (token = TOKEN.exec(sql)); at += token[0].length) {
    const [whole, value] = token;
    if (depth === 0 && /[^\s(,]/.test(whole)) break;
    if (whole === '(' && depth++ === 0) [column, isFilled] = [0, false];
    else if (whole === ')') depth--;
    else if (whole === ',' && depth === 1) [column, isFilled] = [column + 1, false];
    else if (value && !isFilled) {
      if (isSecret[column] && !PARAMETER.test(value)) found.push({ kind: 'password in SQL', value, at: at + 1 });
      isFilled = true;
    }
  }
  return [found, at];
}

export function findInserted(sql: string): Finding[] {
  let read = 0;
  return [...sql.matchAll(INSERT)].flatMap(({ 0: opening, 1: list = '', index }) => {
    if (index < read) return [];
    const isSecret = list.split(',').map((column) => SECRET_COLUMN.test(column));
    const [found, end] = readRows(sql, index + opening.length, isSecret);
    read = end;
    return found;
  });
}
