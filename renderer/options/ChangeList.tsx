import './options.css';
import type { ReactNode } from 'react';
import { clip } from '../../shared/format.ts';
import type { SettingChange } from '../../shared/undo.ts';
import { SafeText } from '../ui/SafeText.tsx';

const LONGEST_VALUE = 500;

function Value({ text }: { text: string | undefined }): ReactNode {
  if (text === undefined) return <span className="dim">not set</span>;
  return (
    <code>
      <SafeText text={clip(text, LONGEST_VALUE)} />
    </code>
  );
}

/** What an action would do to a saved server. */
export function ChangeList({ changes }: { changes: SettingChange[] }): ReactNode {
  if (changes.length === 0) return <p className="dim">Nothing would change.</p>;
  return (
    <table className="grid change-list" aria-label="What would change">
      <thead>
        <tr>
          <th>Setting</th>
          <th>Now</th>
          <th>Afterwards</th>
        </tr>
      </thead>
      <tbody>
        {changes.map(({ setting, before, after }) => (
          <tr key={setting}>
            <td>
              <SafeText text={setting} />
            </td>
            <td>
              <Value text={before} />
            </td>
            <td>
              <Value text={after} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
