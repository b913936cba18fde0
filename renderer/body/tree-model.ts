// The rows of a JSON tree. Only what is open is held, so a list of a million items costs no more than a short one.
import { type Outline, OUTLINE_PAGE } from '../../shared/traffic.ts';

/** The children of a longer list start closed, and show a glance of their content instead. */
const MOST_OPENED_AT_FIRST = 40;

/** A child of a branch, which is a row. */
export interface Slot {
  parent: Branch;
  index: number;
}

export type Fetch = (at: number[], from: number) => Promise<Outline | undefined>;

/** An open container, or the JSON inside an opened string. */
export class Branch {
  readonly open = new Map<number, Branch>();
  readonly depth: number;
  readonly count: number;
  /** Its children, and all that is open in them. */
  rows: number;
  private readonly pages = new Map<number, Outline[]>();
  private readonly fetches = new Map<number, Promise<void>>();

  constructor(
    readonly outline: Outline,
    readonly slot?: Slot,
  ) {
    this.depth = slot ? slot.parent.depth + 1 : 0;
    // A scalar at the top is shown as a row of its own.
    const children = outline.children ?? [outline];
    this.rows = this.count = outline.count ?? 1;
    this.pages.set(0, children);
    if (!outline.children || this.count > MOST_OPENED_AT_FIRST) return;
    for (const [index, child] of children.entries()) {
      if (!child.children?.length) continue;
      const branch = new Branch(child, { parent: this, index });
      this.open.set(index, branch);
      this.rows += branch.rows;
    }
  }

  /** Nothing until its page has been loaded. */
  child(index: number): Outline | undefined {
    return this.pages.get(Math.floor(index / OUTLINE_PAGE))?.[index % OUTLINE_PAGE];
  }

  async load(index: number, fetch: Fetch): Promise<void> {
    const page = Math.floor(index / OUTLINE_PAGE);
    if (this.pages.has(page)) return;
    const fetching =
      this.fetches.get(page) ??
      fetch(this.outline.at, page * OUTLINE_PAGE).then((more) => void this.pages.set(page, more?.children ?? []));
    this.fetches.set(page, fetching);
    await fetching;
  }

  async expand(index: number, fetch: Fetch): Promise<Branch | undefined> {
    await this.load(index, fetch);
    const child = this.child(index);
    if (!child || this.open.has(index)) return this.open.get(index);
    const outline = child.children ? child : await fetch(child.at, 0);
    if (outline && !this.open.has(index)) {
      const branch = new Branch(outline, { parent: this, index });
      this.open.set(index, branch);
      this.grow(branch.rows);
    }
    return this.open.get(index);
  }

  collapse(index: number): void {
    this.grow(-(this.open.get(index)?.rows ?? 0));
    this.open.delete(index);
  }

  slotAt(row: number): Slot {
    let skipped = 0;
    for (const [index, branch] of [...this.open].toSorted(([a], [b]) => a - b)) {
      const inside = row - skipped - index - 1;
      if (inside < 0) break;
      if (inside < branch.rows) return branch.slotAt(inside);
      skipped += branch.rows;
    }
    return { parent: this, index: row - skipped };
  }

  private grow(rows: number): void {
    this.rows += rows;
    if (this.slot?.parent.open.get(this.slot.index) === this) this.slot.parent.grow(rows);
  }
}

export function rowOf({ parent, index }: Slot): number {
  const earlier = [...parent.open].reduce((sum, [at, { rows }]) => (at < index ? sum + rows : sum), index);
  return parent.slot ? rowOf(parent.slot) + 1 + earlier : earlier;
}

/** As jq would write it. */
export function pathOf({ parent, index }: Slot): string {
  const { slot, outline } = parent;
  if (!outline.children) return '.';
  const key = parent.child(index)?.key ?? index;
  const step = typeof key === 'string' && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  const first = step.startsWith('.') ? step : `.${step}`;
  if (!slot) return first;
  return slot.parent.child(slot.index)?.type === 'string'
    ? `${pathOf(slot)} | fromjson | ${first}`
    : pathOf(slot) + step;
}
