import { Check, Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Locator } from '../../shared/traffic.ts';
import { act } from '../workbench/app-store.ts';

interface Props {
  locator: Locator;
  label: string;
  name: string;
  /** The locator is that of a block whose data is base64. */
  encoded?: boolean;
}

export function SaveButton({ locator, label, name, encoded = false }: Props): ReactNode {
  const [path, setPath] = useState<string>();
  return (
    <button
      type="button"
      className="icon"
      aria-label={label}
      title={path ? `Saved as ${path}` : label}
      onClick={() => void act('saveContent', { ...locator, name, encoded }).then(setPath)}
    >
      {path ? <Check size={13} className="ok" /> : <Download size={13} />}
    </button>
  );
}
