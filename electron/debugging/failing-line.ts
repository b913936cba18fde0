// From a stack trace to the lines of source that it names.
import { pathToFileURL } from 'node:url';
import { AnyMap, originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping';
import type { FailingLine, SourceFrame } from '../../shared/debugging.ts';
import { type Frame, isOwn, parseTrace } from '../../shared/stack-trace.ts';
import type { Masker } from '../secrets/masker.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import { StreamMasker } from '../secrets/stream-masker.ts';
import { findSource, findSourceMap, type Project, type ProjectFile, textOf } from './project-files.ts';

const MOST_OWN_FRAMES = 8;
const MOST_FRAMES = 100;
const LINES_BEFORE = 3;
const LINES_AFTER = 2;
/** Masked along with the excerpt, so that a secret of many lines is seen whole. */
const CONTEXT_LINES = 80;
const LONGEST_LINE = 240;
const MAP_COMMENT = '//# sourceMappingURL=';

/** Reads each file and map of one trace once. */
class Sources {
  private readonly texts = new Map<string, string>();
  private readonly maps = new Map<string, TraceMap | undefined>();

  constructor(private readonly project: Project) {}

  text(file: ProjectFile): string {
    const text = this.texts.get(file.path) ?? textOf(file);
    this.texts.set(file.path, text);
    return text;
  }

  /** Where the user wrote it, if that is in the project. */
  locate(frame: Frame): { file: ProjectFile; frame: Frame } | undefined {
    const file = findSource(this.project, frame.file);
    if (!file) return undefined;
    if (!this.maps.has(file.path)) this.maps.set(file.path, this.readMap(file));
    const map = this.maps.get(file.path);
    // Node gives a syntax error no column. A line's first mapping then stands for it.
    const place = { line: frame.line, column: Math.max(0, (frame.column ?? 1) - 1) };
    const found = map && [1 as const, -1 as const].map((bias) => originalPositionFor(map, { ...place, bias }));
    const original = found?.find(({ source }) => source !== null);
    if (!original?.source) return { file, frame };
    const mapped = {
      ...frame,
      file: original.source,
      line: original.line,
      column: frame.column && original.column + 1,
    };
    const source = findSource(this.project, mapped.file);
    if (source) return { file: source, frame: mapped };
    return isOwn(mapped) ? { file, frame } : undefined;
  }

  private readMap(file: ProjectFile): TraceMap | undefined {
    const text = /\.[cm]?js$/.test(file.path) ? this.text(file) : '';
    const at = text.lastIndexOf(MAP_COMMENT);
    if (at === -1) return undefined;
    try {
      const own = pathToFileURL(file.path);
      const { href } = new URL(text.slice(at + MAP_COMMENT.length).split(/\s/, 1)[0] ?? '', own);
      if (href.startsWith('data:'))
        return new AnyMap(Buffer.from(href.slice(href.indexOf(',') + 1), 'base64').toString(), own.href);
      const map = findSourceMap(this.project, href);
      return map && new AnyMap(textOf(map), href);
    } catch {
      // With a broken map, the built file is still worth showing.
      return undefined;
    }
  }
}

function excerptOf(text: string, { line, column }: Frame, masker: Masker): SourceFrame['excerpt'] {
  const from = Math.max(0, line - CONTEXT_LINES);
  const plain = text.split(/\r?\n/, line + CONTEXT_LINES).slice(from);
  if (line > from + plain.length) return [];
  if (plain.at(-1) === '' && line < from + plain.length) plain.pop();
  // Source may hold credentials that Porthole was never given.
  const wary = new OutboundMasker(masker.known());
  return new StreamMasker(wary).maskLines(plain.join('\n')).flatMap(({ text: masked }, index) => {
    const number = from + index + 1;
    if (number < line - LINES_BEFORE || number > line + LINES_AFTER) return [];
    const start = number === line && column && masked === plain[index] ? column - 1 : undefined;
    const length = start === undefined ? 0 : (/^(?:[\w$]+|\S)/.exec(masked.slice(start))?.[0].length ?? 0);
    const marked = start !== undefined && length > 0 ? ([start, start + length] as [number, number]) : undefined;
    return { number, text: masked.length > LONGEST_LINE ? `${masked.slice(0, LONGEST_LINE)}…` : masked, marked };
  });
}

interface Setting {
  /** Without one, no file is read. */
  project: Project | undefined;
  masker: Masker;
  thrownAt: number;
}

/** `trace` is masked already. */
export function failingLine(trace: string, { project, masker, thrownAt }: Setting): FailingLine {
  const { headline, frames } = parseTrace(trace);
  const sources = project && new Sources(project);
  const failing: FailingLine = { headline, frames: [], elsewhere: [], inLibraries: true };
  const read = (given: Frame): SourceFrame | undefined => {
    try {
      const { file, frame } = sources?.locate(given) ?? {};
      if (!sources || !file || !frame) return undefined;
      const excerpt = excerptOf(sources.text(file), frame, masker);
      const { line, column, name } = frame;
      return { path: masker.mask(file.name), line, column, name, excerpt, changed: file.savedAt > thrownAt + 1 };
    } catch {
      // It is being saved, or may not be read. The frame is still listed.
      return undefined;
    }
  };
  for (const frame of frames.slice(0, MOST_FRAMES)) {
    const own = frame.line > 0 && failing.frames.length < MOST_OWN_FRAMES ? read(frame) : undefined;
    if (own) failing.frames.push(own);
    else {
      failing.elsewhere.push([frame.file && `${frame.file}:${frame.line}`, frame.name].filter(Boolean).join(' in '));
      failing.inLibraries &&= !isOwn(frame);
    }
  }
  return failing;
}

/** For a terminal. Empty when no frame is in the project. */
export function describeFailingLine({ headline, frames: [top] }: FailingLine): string {
  if (!top) return '';
  const { path, line, column, name, excerpt } = top;
  const width = String(excerpt.at(-1)?.number).length;
  const lines = excerpt.flatMap(({ number, text, marked }) => [
    `${number === line ? '>' : ' '} ${String(number).padStart(width)} | ${text}`.trimEnd(),
    ...(marked && marked[0] < text.length
      ? [
          `  ${' '.repeat(width)} | ${text.slice(0, marked[0]).replace(/[^\t]/g, ' ')}${'^'.repeat(marked[1] - marked[0])}`,
        ]
      : []),
  ]);
  return [`${path}:${line}${column ? `:${column}` : ''}${name ? ` in ${name}` : ''}: ${headline}`, ...lines].join('\n');
}
