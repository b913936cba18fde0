// What a shared page holds besides its entries. All of it is masked. docs/sharing.md describes the page.
import { questionOf } from './capture/question.ts';
import { MASKED, MASKED_NAME } from './entries.ts';
import { JsonNode } from './json.ts';
import type { Step, StepOutcome } from './scripts.ts';

/** The ids of the two elements that hold a page's data as text: this as JSON, and a capture's lines. */
export const CONTENTS_ID = 'contents';
export const ENTRIES_ID = 'entries';

/** A hidden word may be part of a name in an App's code, so there it becomes something that can be a name too. */
export const nameInCode = (label: string): string => label.replace('.', '_');

export const withNamesAsInCode = (json: string): string =>
  json.replace(MASKED_NAME, (placeholder) => nameInCode(placeholder.replace(MASKED, '$1')));

/** The same whether an App took a hidden word from its own code or from a result. */
export function keyOfRequest(method: string, params: string): string {
  return questionOf(method, JsonNode.of(params.replace(MASKED, (_, label: string) => nameInCode(label)))).key;
}

export interface RecordedApp {
  html: string;
  /** JSON, as is each answer. */
  tool?: string;
  /** What its server answered, by the key of each question, in the order given. */
  answers: [key: string, replies: string[]][];
}

export interface SharedStep extends Pick<Step, 'title' | 'note' | 'kind' | 'server' | 'subject' | 'tool' | 'decoys'> {
  expect: Pick<Step['expect'], 'leaks'>;
  /** Absent for a slide, and for a step that was not recorded. */
  outcome?: StepOutcome;
  /** A text says why the step's App is not in the page. */
  app?: RecordedApp | string;
}

export interface PageContents {
  title: string;
  recordedAt: string;
  /** Whether a typed filter chose the entries. */
  isFiltered?: boolean;
  /** How many rows of the capture are not in the page. */
  leftOut?: number;
  /** Why the capture was not whole, if it was not. */
  damage?: string;
  /** Present in a script's page. */
  steps?: SharedStep[];
}
