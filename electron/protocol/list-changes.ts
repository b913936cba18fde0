import { isDeepStrictEqual } from 'node:util';
import type { ListChange } from '../../shared/catalog.ts';
import { compactJson } from '../../shared/json.ts';
import type { Listed } from './session.ts';

type Items = ReadonlyMap<string, Listed>;

const BEYOND_FLOATING_POINT = /\d{16}/;

/** Members that only moved are the same. */
function differingMembers(before: Listed, after: Listed): string[] {
  if (before.exact().raw === after.exact().raw) return [];
  return Object.keys({ ...before.value, ...after.value }).filter((name) => {
    if (!isDeepStrictEqual(before.value[name], after.value[name])) return true;
    const [was = '', is = ''] = [before, after].map(({ exact }) => exact().get(name)?.raw);
    return BEYOND_FLOATING_POINT.test(was + is) && compactJson(was) !== compactJson(is);
  });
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
