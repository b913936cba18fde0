import { expect, test } from 'vitest';
import { nearName } from '../../shared/near-name.ts';

test.each([
  ['getnote', 'get_note'],
  ['getNotes', 'get_notes'],
  ['get_ntoe', 'get_note'],
  ['serch', 'search'],
  ['get_note', undefined],
  ['delete_note', undefined],
  ['rm', undefined],
])('%s suggests %s', (typed, near) => expect(nearName(typed, ['get_notes', 'get_note', 'search', 'ls'])).toBe(near));
