import { createContext, type ReactNode, use, useState } from 'react';
import { MASKED, placeholderFor } from '../../shared/entries.ts';
import { showControls } from '../../shared/format.ts';

interface Revealing {
  /** The capture whose placeholders it knows. */
  captureId: string;
  reveal: (name: string) => Promise<string | undefined>;
}

/** Fetches the value behind a placeholder. Absent where nothing can be revealed. */
export const Revealer = createContext<Revealing | undefined>(undefined);

/** Goes around text from a capture. Each names its secrets afresh, so another's values are not this one's. */
export function FromCapture({ id, children }: { id: string; children: ReactNode }): ReactNode {
  const revealer = use(Revealer);
  return <Revealer value={revealer?.captureId === id ? revealer : undefined}>{children}</Revealer>;
}

function RevealableChip({
  name,
  reveal,
}: {
  name: string;
  reveal: (name: string) => Promise<string | undefined>;
}): ReactNode {
  const [value, setValue] = useState<string>();
  return (
    <button
      type="button"
      className="chip"
      data-placeholder={value === undefined ? placeholderFor(name) : undefined}
      title={value === undefined ? 'Reveal this secret' : 'Hide it again'}
      onClick={() => (value === undefined ? void reveal(name).then(setValue) : setValue(undefined))}
      onBlur={() => setValue(undefined)}
    >
      {value === undefined ? (
        `•••• ${name}`
      ) : (
        <span className="wrapped">
          whole secret, maybe cut or encoded here: <span className="error">{showControls(value)}</span>
        </span>
      )}
    </button>
  );
}

const STRETCH = /[^]{1,600}/gu;

/** Wrapping one long word takes Chromium quadratic time in a script whose letters join. */
function inStretches(text: string): ReactNode {
  return text.length <= 600 ? text : text.match(STRETCH)?.map((stretch, index) => <span key={index}>{stretch}</span>);
}

/** Text from a server or a file. Placeholders become chips, and control characters are spelled out. */
export function SafeText({ text, revealable }: { text: string; revealable?: boolean }): ReactNode {
  const reveal = use(Revealer)?.reveal;
  return showControls(text)
    .split(MASKED)
    .map((piece, index) => {
      if (index % 2 === 0) return inStretches(piece);
      const key = `${index} ${piece}`;
      return revealable && reveal ? (
        <RevealableChip key={key} name={piece} reveal={reveal} />
      ) : (
        <span key={key} className="chip" data-placeholder={placeholderFor(piece)}>{`•••• ${piece}`}</span>
      );
    });
}
