import type { ReactNode } from 'react';
import { SafeText } from '../ui/SafeText.tsx';

export function Remarks({ title, lines }: { title: string; lines: string[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      <ul className="hosts-remarks">
        {lines.map((line) => (
          <li key={line} className="wrapped">
            <SafeText text={line} />
          </li>
        ))}
      </ul>
    </section>
  );
}
