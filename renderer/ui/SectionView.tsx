import type { ReactNode } from 'react';
import type { Section } from '../../shared/reports.ts';
import { SafeText } from './SafeText.tsx';

interface Props {
  section: Section;
  /** Offered on each row that is about an entry. */
  onShowEntry?: (entry: number) => void;
  children?: ReactNode;
}

/** One part of a report. */
export function SectionView({
  section: { title, lines = [], columns, rows = [], entries },
  onShowEntry,
  children,
}: Props): ReactNode {
  return (
    <section className="stack report-section" aria-label={title}>
      <h2>
        <SafeText text={title} />
      </h2>
      {lines.map((line, index) => (
        <p key={index} className="wrapped">
          <SafeText text={line} />
        </p>
      ))}
      {rows.length > 0 && (
        <table className="grid">
          {columns && (
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column}>{column}</th>
                ))}
              </tr>
            </thead>
          )}
          <tbody>
            {rows.map((row, index) => {
              const entry = entries?.[index];
              return (
                <tr key={index}>
                  {row.map((cell, column) => (
                    <td key={column} className={cell === 'error' || cell === 'warning' ? cell : undefined}>
                      <SafeText text={cell} />
                      {onShowEntry && entry !== undefined && column === row.length - 1 && (
                        <button type="button" className="link" onClick={() => onShowEntry(entry)}>
                          Show in Traffic
                        </button>
                      )}
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
      {children}
    </section>
  );
}
