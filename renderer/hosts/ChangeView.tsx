import type { ReactNode } from 'react';
import type { ConfigChange } from '../../shared/configs.ts';
import { SafeText } from '../ui/SafeText.tsx';

export function ChangeView({ change: { file, diff, backup, notes } }: { change: ConfigChange }): ReactNode {
  return (
    <>
      <p className="mono wrapped">
        <SafeText text={file} />
      </p>
      <div className="hosts-code config-diff mono" role="region" aria-label="Changes to the config" tabIndex={0}>
        {diff.map(({ sign, line, text }, index) => (
          <div key={index} data-sign={sign}>
            <span>{line}</span>
            <span>{sign}</span>
            <span className="wrapped">
              <SafeText text={text} />
            </span>
          </div>
        ))}
      </div>
      {[...notes, ...(backup ? [`The file is first copied to ${backup}`] : [])].map((note) => (
        <p key={note} className="dim wrapped">
          <SafeText text={note} />
        </p>
      ))}
    </>
  );
}
