import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Locator } from '../../shared/traffic.ts';
import { IconButton } from '../ui/IconButton.tsx';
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
    <IconButton
      label={label}
      Icon={Download}
      done={Boolean(path)}
      title={path ? `Saved as ${path}` : label}
      onClick={() => void act('saveContent', { ...locator, name, encoded }).then(setPath)}
    />
  );
}
