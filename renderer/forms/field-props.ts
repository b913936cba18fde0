import { createContext } from 'react';
import type { Violation } from '../../shared/checks.ts';
import type { Shape } from '../../shared/schema/shape.ts';
import type { Draft } from './draft.ts';

export interface FieldProps {
  shape: Shape;
  draft: Draft | undefined;
  required: boolean;
  /** Its JSON pointer. */
  at: string;
  /** Its whole path, such as `address.lines[0]`, which names it to a screen reader. */
  label: string;
  inBranch?: boolean;
  onChange: (draft: Draft | undefined) => void;
}

interface Form {
  /** What stops the form from being sent, by JSON pointer. */
  faults?: ReadonlyMap<string, string>;
  /** What only breaks the schema. */
  warnings?: Violation[];
  onSubmit?: () => void;
}

export const FormContext = createContext<Form>({});
