import { isDeepStrictEqual } from 'node:util';
import type { ListChange } from '../../shared/catalog.ts';
import type { Listed } from './session.ts';

type Items = ReadonlyMap<string, Listed>;

/** Members that only moved are the same. */
function differingMembers({ value: before }: Listed, { value: after }: Listed): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => !isDeepStrictEqual(before[name], after[name]));
}

export function changesBetween(before: Items, after: Items): ListChange[] {
  const changes: ListChange[] = [];
  for (const [key, item] of after) {
    const earlier = before.get(key);
    const members = earlier ? differingMembers(earlier, item) : [];
    if (!earlier || members.length > 0) changes.push({ key, change: earlier ? 'changed' : 'added', members });
  }
  for (const key of before.keys()) if (!after.has(key)) changes.push({ key, change: 'removed', members: [] });
  return changes;
}
