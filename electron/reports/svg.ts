// The picture of where each secret went, for a page.
import { keepsEnd, type Picture, type PictureLine, type Tone } from '../../shared/audit-picture.ts';
import { clip } from '../../shared/format.ts';
import { escape } from './markup.ts';

const BOX = { width: 230, height: 28, characters: 27 };
const GAP = 130;
const ROW = 42;
const TOP = 28;
const SIGNS: Record<Tone, string> = { error: '✕ ', warning: '! ', fine: '✓ ', idle: '' };

const leftOf = (column: number): number => 1 + column * (BOX.width + GAP);
const middleOf = (row: number): number => TOP + row * ROW + BOX.height / 2;

function fitted(label: string): string {
  return keepsEnd(label) && label.length > BOX.characters
    ? `…${label.slice(1 - BOX.characters)}`
    : clip(label, BOX.characters);
}

function drawCurve({ column, from, to, tone }: PictureLine): string {
  const [start, end] = [leftOf(column) + BOX.width, leftOf(column + 1)];
  const bend = start + GAP / 2;
  return `<g class="${tone}"><path d="M${start} ${middleOf(from)}C${bend} ${middleOf(from)} ${bend} ${middleOf(to)} ${end} ${middleOf(to)}"/></g>`;
}

function drawLabel({ column, from, to, tone, label }: PictureLine): string {
  const [x, y] = [leftOf(column + 1) - GAP / 2, (middleOf(from) + middleOf(to)) / 2 + 4];
  return `<text class="label ${tone}" x="${x}" y="${y}">${escape(clip(label, 17))}</text>`;
}

export function toSvg({ columns, lines }: Picture): string {
  const drawn = columns.flatMap(({ title, boxes }, column) => [
    `<text class="idle" x="${leftOf(column)}" y="14">${escape(title)}</text>`,
    ...boxes.map(({ label, tone }, row) => {
      const frame = `<rect x="${leftOf(column)}" y="${TOP + row * ROW}" width="${BOX.width}" height="${BOX.height}" rx="5"/>`;
      const text = `<text x="${leftOf(column) + 10}" y="${middleOf(row) + 4}">${SIGNS[tone]}${escape(fitted(label))}</text>`;
      return `<g class="${tone}"><title>${escape(label)}</title>${frame}${text}</g>`;
    }),
  ]);
  const height = TOP + Math.max(...columns.map(({ boxes }) => boxes.length)) * ROW;
  const parts = [...lines.map(drawCurve), ...lines.map(drawLabel), ...drawn].join('\n');
  return `<svg viewBox="0 0 ${leftOf(columns.length) - GAP + 1} ${height}" role="img" aria-label="Where each secret went">${parts}</svg>`;
}
