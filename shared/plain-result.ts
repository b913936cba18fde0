// A step's result as data that is shown as it is, with nothing left to fetch.
import type { About } from './content.ts';

const LISTS = {
  'tools/list': { member: 'tools', noun: 'tool' },
  'resources/list': { member: 'resources', noun: 'resource' },
  'resources/templates/list': { member: 'resourceTemplates', noun: 'template' },
  'prompts/list': { member: 'prompts', noun: 'prompt' },
};

/** Where the result of `method` has its list, if it is one that is shown as a list. */
export function listOf(method: string): { member: string; noun: string } | undefined {
  return Object.hasOwn(LISTS, method) ? LISTS[method as keyof typeof LISTS] : undefined;
}

export interface ListedItem {
  name: string;
  /** Its address, or the names of its arguments. */
  detail?: string;
  description?: string;
}

export interface Listing {
  noun: string;
  /** `items` has the first of them. */
  count: number;
  items: ListedItem[];
  /** The server has another page. */
  continues: boolean;
}

export type PlainPart = About &
  (
    | { type: 'text'; text: string; label?: string }
    /** `url` is a `data:` address. Without one, the data cannot be shown. */
    | { type: 'image' | 'audio' | 'binary'; size: number; url?: string }
    | { type: 'link'; uri: string; name?: string; description?: string }
    | { type: 'list'; listing: Listing }
  );
