// Reads the stack traces of Node, Python, Go, .NET, Java and Rust.
import { clip, plural } from './format.ts';

export interface Frame {
  /** A path, a file URL or, for Java, a path below the source folder. Empty where the runtime gave none. */
  file: string;
  line: number;
  /** Counted from 1. */
  column?: number;
  name?: string;
}

/** One exception. */
export interface Thrown {
  headline: string;
  /** The innermost first. */
  frames: Frame[];
}

/** No frame is this long, and the patterns stay quick on what is shorter. */
export const LONGEST_FRAME = 600;
export const ERROR_NAME = /(?:^|\s)([\w.$]*(?:Error|Exception))(?: \[\w+\]| \(\w+\))?(?::|$)/;
export const PYTHON_FRAME = /^[ |]+File "(.+)", line (\d+)(?:, in (.+))?$/;
export const RUST_PANIC = /^thread '.*' (?:\(\d+\) )?panicked at (?:'.*', )?(.+):(\d+):(\d+):?$/;
/** Where Node, or esbuild under tsx, says that the source is at fault. */
export const SOURCE_PLACE = /^((?:file:|node:|\/|[A-Za-z]:\\)[^:]*(?::[\\/][^:]*)?):(\d+)(?::(\d+): ERROR: (.*))?$/;
const RICH_FRAME = /│ (\S+\.py):(\d+) in (\S+)/;
const GO_PLACE = /^\t(.+\.(?:go|s)):(\d+)(?: .*)?$/;
const JAVA_CALL = /^(?:\S*\/)?([\w.$<>-]+)\((?:(\w+\.\w+):(\d+)|[\w. ]*)\)(?: ~?\[.*\])?$/;
const DOTNET_CALL = /^([^(]+)\(.*\)(?: in (.+):line (\d+))?$/;
const PLACE = /^(.+?):(\d+)(?::(\d+))?$/;
const CAUSE = /^\s*(?:Caused by: |\[cause\]: )/;
const LIBRARY =
  /^$|^node:|^<|^(?:java|javax|jdk|sun|kotlin|reactor|io\/modelcontextprotocol|org\/springframework|com\/sun)\/|^\/rustc\/|^\/_\/|[\\/](?:node_modules|site-packages|dist-packages|\.cargo|\.rustup|porthole-hooks-\w+|pkg[\\/]mod|go[\\/]src[\\/](?:runtime|net|reflect)|lib[\\/]python[\d.]+|Python\d+[\\/]Lib)[\\/]/;
// oxlint-disable-next-line no-control-regex
const COLOUR = /\u001b\[[\d;]*m/g;

export const withoutColour = (text: string): string => text.replace(COLOUR, '');
export const isOwn = ({ file }: Frame): boolean => !LIBRARY.test(file);

function frameAt(file = '', line = '0', column?: string, name?: string): Frame {
  return { file, line: Number(line), column: column === undefined ? undefined : Number(column), name };
}

/** What follows `at`, in Node, Java, .NET and Rust. */
function calledAt(call: string, before: string): Frame {
  const [, method, source, number] = JAVA_CALL.exec(call) ?? [];
  if (method && source) {
    const parts = method.split('.');
    return frameAt([...parts.slice(0, -2), source].join('/'), number, undefined, parts.slice(-2).join('.'));
  }
  const bracket = call.endsWith(')') ? call.indexOf(' (') : -1;
  const [, member, path, line] = (bracket === -1 && DOTNET_CALL.exec(call)) || [];
  if (member && (path || call.endsWith(')'))) return frameAt(path, line, undefined, member);
  const place = bracket === -1 ? call : call.slice(bracket + 2, -1);
  const name = bracket === -1 ? /^\s*\d+: +(.+)/.exec(before)?.[1] : call.slice(0, bracket);
  const [, file, row, column] = PLACE.exec(place) ?? [];
  return frameAt(file, row, column, name);
}

function frameIn(line: string, before: string): Frame | undefined {
  const call = /^\s+at (?:async )?(\S.*?)(?: \{|,)?$/.exec(line)?.[1];
  if (call) return calledAt(call, before);
  const python = PYTHON_FRAME.exec(line) ?? RICH_FRAME.exec(line);
  if (python) return frameAt(python[1], python[2], undefined, python[3]);
  const go = GO_PLACE.exec(line);
  if (go) return frameAt(go[1], go[2], undefined, before.replace(/\([^()]*\)$/, ''));
  const [, file, row, column] = RUST_PANIC.exec(line) ?? SOURCE_PLACE.exec(line) ?? [];
  // esbuild counts columns from 0.
  return file ? frameAt(file, row, column && String(Number(column) + Number(line.includes(': ERROR: ')))) : undefined;
}

/** Python prints the cause first, the innermost frame last, and the message below its frames. */
function readPython(lines: string[]): Thrown[] {
  const chain: Thrown[] = [];
  let current: Thrown | undefined;
  for (const line of lines) {
    if (line.includes('Traceback (most recent call last)')) current = undefined;
    const frame = frameIn(line, '');
    const said = /^(?:\s*\| )?([A-Za-z_].*)|^\s+([\w.]+(?:Error|Exception): .*)/.exec(line);
    if (frame && !current) chain.unshift((current = { headline: '', frames: [] }));
    if (frame) current?.frames.unshift(frame);
    else if (current && said) current.headline ||= (said[1] ?? said[2] ?? '').trim();
  }
  return chain;
}

function headlineOf(lines: string[]): string {
  const [first = '', second = ''] = lines;
  if (RUST_PANIC.test(first)) return `panic: ${/panicked at '(.*)', /.exec(first)?.[1] ?? second}`;
  const compiler = lines.map((line) => SOURCE_PLACE.exec(line)?.[4]).find(Boolean);
  if (compiler) return `SyntaxError: ${compiler}`;
  // Node quotes the line that threw, which may name an error too.
  const said = SOURCE_PLACE.test(first) ? lines.slice(2) : lines;
  const named = /^(panic|fatal error): /.test(first) ? undefined : said.find((line) => ERROR_NAME.test(line));
  return (named?.slice(named.search(ERROR_NAME)) ?? first).trim();
}

function readOthers(lines: string[]): Thrown[] {
  const starts = lines.flatMap((line, index) => (index === 0 || CAUSE.test(line) ? index : []));
  return starts.map((start, index) => {
    const part = lines.slice(start, starts[index + 1]);
    const frames = part.flatMap((line, at) => frameIn(line, part[at - 1] ?? '') ?? []);
    // Node and Rust name the place first, and again among the frames.
    const [top, ...rest] = frames;
    const repeated =
      frameIn(part[0] ?? '', '') && rest.some(({ line, file }) => line === top?.line && file.endsWith(top.file));
    // For a syntax error, Node gives the column only as carets under the line that it quotes.
    const indent = SOURCE_PLACE.test(part[0] ?? '') ? /^(\s*)\^+$/.exec(part[2] ?? '')?.[1] : undefined;
    if (top && indent !== undefined) top.column ??= indent.length + 1;
    return { headline: headlineOf(part), frames: repeated ? rest : frames };
  });
}

/** Of an exception and its causes, the outermost that passed through the user's own code. */
export function parseTrace(text: string): Thrown {
  const lines = withoutColour(text)
    .split('\n')
    .map((line) => clip(line.trimEnd(), LONGEST_FRAME));
  const isPython = lines.some((line) => PYTHON_FRAME.test(line) || RICH_FRAME.test(line));
  const chain = isPython ? readPython(lines) : readOthers(lines);
  return chain.find(({ frames }) => frames.some(isOwn)) ?? chain[0] ?? { headline: lines[0] ?? '', frames: [] };
}

/** Such as `TypeError at src/store.ts:42, 7 frames: row is undefined`. */
export function summarizeTrace(text: string): string {
  const { headline, frames } = parseTrace(text);
  const [kind = '', ...message] = headline.split(': ');
  const own = frames.find(isOwn);
  const place = own ? ` at ${own.file.split(/[\\/]/).slice(-2).join('/')}:${own.line}` : '';
  return [`${kind || 'Exception'}${place}, ${plural(frames.length, 'frame')}`, ...message].join(': ');
}
