import { Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Locator } from '../../shared/traffic.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { act } from '../workbench/app-store.ts';

/** Copies a value as it is stored, so secrets stay masked. */
export function CopyButton({ locator, label }: { locator: Locator; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      label={label}
      Icon={Copy}
      done={copied}
      onClick={() => void act('copyValue', locator).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    />
  );
}
