// Where each secret went, as three columns of boxes and the lines between them. The window and the page draw it.
import type { AuditFinding, AuditReport } from './audit.ts';
import { fewOf, placeOf } from './audit-verdict.ts';
import { fileOf } from './sandbox-policy.ts';
import { plural } from './format.ts';

const MOST_BOXES = 8;
const TONES = ['error', 'warning', 'fine', 'idle'] as const;

/** `idle` is a box that sums up what took no part. */
export type Tone = (typeof TONES)[number];

interface Mark {
  label: string;
  tone: Tone;
  /** The ids of the findings that it stands for. */
  findings: string[];
}

export interface PictureLine extends Mark {
  /** It joins box `from` of this column to box `to` of the next. */
  column: number;
  from: number;
  to: number;
}

export interface Picture {
  columns: { title: string; boxes: Mark[] }[];
  lines: PictureLine[];
}

/** Paths and hosts differ at their ends, so it is their start that gives way in a narrow box. */
export const keepsEnd = (label: string): boolean => /[/.]/.test(label);

const toneOf = ({ level }: AuditFinding): Tone => (level === 'note' ? 'fine' : level);
const shortStep = (step: string): string => step.replace(/^the call of /, '');
const whenOf = ({ steps, during = '' }: AuditFinding): string => fewOf((steps ?? [during]).map(shortStep));
const isReadOf = (read: AuditFinding, { variable }: AuditFinding): boolean => read.variable === fileOf(variable ?? '');

/** Of "base64, gzip" and "gzip", only "gzip" may label a line that stands for both. */
function trueOfBoth(one: string, other: string): string {
  const parts = other.split(', ');
  return one
    .split(', ')
    .filter((part) => parts.includes(part))
    .join(', ');
}

function join(mark: Mark, finding: AuditFinding): void {
  if (!mark.findings.includes(finding.id)) mark.findings.push(finding.id);
  if (TONES.indexOf(toneOf(finding)) < TONES.indexOf(mark.tone)) mark.tone = toneOf(finding);
}

/** One box for each label, the gravest first. Those that do not fit share the last, minor ones before any other. Gives each finding's box. */
function fillColumn(
  findings: AuditFinding[],
  labelOf: (finding: AuditFinding) => string | undefined,
  isMinor: (label: string) => boolean = () => false,
): { boxes: Mark[]; places: number[]; labels: string[] } {
  const labels = [...new Set(findings.flatMap((finding) => labelOf(finding) ?? []))];
  if (labels.length > MOST_BOXES) labels.sort((a, b) => Number(isMinor(a)) - Number(isMinor(b)));
  const shown =
    labels.length > MOST_BOXES
      ? [...labels.slice(0, MOST_BOXES - 1), `${labels.length - MOST_BOXES + 1} others`]
      : labels;
  const boxes = shown.map((label): Mark => ({ label, tone: 'idle', findings: [] }));
  const places = findings.map((finding) => {
    const place = Math.min(labels.indexOf(labelOf(finding) ?? ''), MOST_BOXES - 1);
    if (boxes[place]) join(boxes[place], finding);
    return place;
  });
  return { boxes, places, labels };
}

export function pictureOf({ findings: all, coverage, tools }: AuditReport): Picture {
  const moved = all.filter(({ rule }) => ['sent', 'file-sent', 'written', 'leaked'].includes(rule));
  const reads = all.filter(({ rule }) => rule === 'read' || rule === 'file-read');
  const onlyRead = reads.filter((read) => !moved.some((other) => isReadOf(read, other)));
  const readOf = (finding: AuditFinding): AuditFinding | undefined => reads.find((read) => isReadOf(read, finding));
  // A read at another time has a line of its own, from the same secret's box.
  const readApart = moved.flatMap((finding) => {
    const read = readOf(finding);
    return read && whenOf(read) !== whenOf(finding) ? { ...read, variable: finding.variable } : [];
  });
  const findings = [...moved, ...readApart, ...onlyRead];
  /** A secret may be held from earlier, so a line says "read" only where a read was seen. */
  const howGot = (finding: AuditFinding): string => {
    if (finding.obtained?.includes('passed to')) return finding.obtained.replace(/(?<=^| or )read(?= or |$)/, 'used');
    const read = readOf(finding);
    return read && whenOf(read) === whenOf(finding) ? 'read' : 'used';
  };
  const isPlanted = (name: string): boolean => coverage.planted?.includes(fileOf(name)) ?? false;
  const secrets = fillColumn(findings, ({ variable }) => variable ?? undefined, isPlanted);
  const steps = fillColumn(findings, whenOf);
  const ends = fillColumn(findings, (finding) =>
    moved.includes(finding) ? placeOf(finding) || (finding.path ?? finding.where) : undefined,
  );

  const lines: PictureLine[] = [];
  const draw = (finding: AuditFinding, column: number, from = -1, to = -1, label = ''): void => {
    if (to === -1) return;
    const line = lines.find((other) => other.column === column && other.from === from && other.to === to);
    if (!line) return void lines.push({ column, from, to, label, tone: toneOf(finding), findings: [finding.id] });
    join(line, finding);
    line.label = trueOfBoth(line.label, label);
  };
  for (const [index, finding] of findings.entries()) {
    draw(finding, 0, secrets.places[index], steps.places[index], moved.includes(finding) ? howGot(finding) : 'read');
    draw(finding, 1, steps.places[index], ends.places[index], finding.carried ?? finding.encoding);
  }

  const idle = (count: number, label: string): Mark[] => (count > 0 ? [{ label, tone: 'idle', findings: [] }] : []);
  const more = findings.length > 0 ? 'more ' : '';
  const untouched = coverage.secrets.filter((name) => !secrets.labels.map(fileOf).includes(name)).length;
  const involved = new Set(findings.flatMap((finding) => finding.steps ?? []).map(shortStep));
  const quiet = tools?.names.filter((name) => !involved.has(name)).length ?? 0;
  return {
    columns: [
      {
        title: 'Secrets in its reach',
        boxes: [...secrets.boxes, ...idle(untouched, `${untouched} ${more}with no use seen`)],
      },
      { title: 'When', boxes: [...steps.boxes, ...idle(quiet, plural(quiet, `${more}tool`))] },
      { title: 'Where they went', boxes: [...ends.boxes, ...idle(Number(moved.length === 0), 'nowhere seen')] },
    ],
    lines,
  };
}
