import { useState } from 'react';
import type { Locator, Outline } from '../../shared/traffic.ts';
import { act } from '../workbench/app-store.ts';
import { Branch, type Fetch, type Slot } from './tree-model.ts';

export interface Tree {
  root: Branch;
  toggle: (slot: Slot) => Promise<void>;
  /** Fetches the rows that are not known yet. */
  load: (first: number, count: number) => Promise<void>;
  /** Opens all that lies above a value, given the child to take at each level. */
  follow: (trail: number[]) => Promise<Slot>;
}

export function useTree(source: Omit<Locator, 'at'>, outline: Outline): Tree {
  const [{ root }, setTree] = useState(() => ({ root: new Branch(outline) }));
  const redraw = (): void => setTree({ root });
  const fetch: Fetch = (at, from) => act('getOutline', { ...source, at, from });
  return {
    root,
    async toggle({ parent, index }) {
      if (parent.open.has(index)) parent.collapse(index);
      else await parent.expand(index, fetch);
      redraw();
    },
    async load(first, count) {
      const missing = Array.from({ length: Math.min(count, root.rows - first) }, (_, row) =>
        root.slotAt(first + row),
      ).filter(({ parent, index }) => !parent.child(index));
      await Promise.all(missing.map(({ parent, index }) => parent.load(index, fetch)));
      if (missing.length > 0) redraw();
    },
    async follow([first = 0, ...rest]) {
      let slot = { parent: root, index: first };
      for (const index of rest) {
        const parent = await slot.parent.expand(slot.index, fetch);
        if (!parent) break;
        slot = { parent, index };
      }
      await slot.parent.load(slot.index, fetch);
      redraw();
      return slot;
    },
  };
}
