import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Locator } from '../../shared/traffic.ts';
import { act } from '../workbench/app-store.ts';

/** Copies a value as it is stored, so secrets stay masked. */
export function CopyButton({ locator, label }: { locator: Locator; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  return (
    <button
      type="button"
      className="icon"
      aria-label={label}
      title={label}
      onClick={() => void act('copyValue', locator).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    >
      {copied ? <Check size={13} className="ok" /> : <Copy size={13} />}
    </button>
  );
}
