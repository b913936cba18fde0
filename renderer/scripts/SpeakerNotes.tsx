import './speaker-notes.css';
import { type ReactNode, useEffect, useRef } from 'react';
import { ask } from '../bridge.ts';
import { useChangeCount, useLoaded, useNow } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { escapeLabel } from './escape-label.ts';

const BUTTONS = [
  ['ArrowLeft', '← Back'],
  ['ArrowRight', '→ Send or next'],
  ['b', 'B Black out'],
  ['n', 'N Close the notes'],
] as const;

const press = (key: string): void => void ask('pressPresenterKey', { key });

function Clock({ since }: { since: number }): ReactNode {
  const seconds = Math.max(0, Math.floor((useNow() - since) / 1000));
  return (
    <span role="timer" aria-label="Elapsed time">
      {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, '0')}
    </span>
  );
}

export function SpeakerNotes(): ReactNode {
  const view = useLoaded(String(useChangeCount('scriptRunChanged')), () => ask('getSpeakerView', undefined)).value;
  const notes = useRef<HTMLElement>(null);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, target, shiftKey, ctrlKey, metaKey, altKey, repeat } = event;
      const pressesButton = target instanceof HTMLButtonElement && (key === ' ' || key === 'Enter');
      if (ctrlKey || metaKey || altKey || key === 'Tab' || key === 'Shift' || pressesButton) return;
      event.preventDefault();
      if (shiftKey && /^Arrow(Up|Down)$/.test(key)) notes.current?.scrollBy(0, key === 'ArrowUp' ? -80 : 80);
      else if (!repeat) press(key);
    };
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
  if (!view) return null;
  const { place, status, title, note, speakerNotes, next, startedAt } = view;
  return (
    <main className="column speaker-notes">
      <header className="row">
        <strong>{place}</strong>
        <span className="grow" role="status">
          <SafeText text={status} />
        </span>
        <Clock since={startedAt} />
      </header>
      <h1 className="clipped">
        <SafeText text={title} />
      </h1>
      <section key={place} ref={notes} className="grow stack" aria-label="Speaker notes" tabIndex={0}>
        <p className="wrapped spoken">
          {speakerNotes ? <SafeText text={speakerNotes.trim()} /> : <span className="dim">No speaker notes.</span>}
        </p>
        {note && (
          <p className="dim wrapped">
            The audience reads: <SafeText text={note.trim()} />
          </p>
        )}
      </section>
      <p className="clipped">
        <span className="dim">Next:</span> {next === undefined ? 'the end' : <SafeText text={next} />}
      </p>
      <footer className="row wraps small">
        {[...BUTTONS, ['Escape', escapeLabel(view.showsTraffic)] as const].map(([key, label]) => (
          // A click leaves the focus where it is, or a clicker's Space would press the button again.
          <button key={key} type="button" onMouseDown={(event) => event.preventDefault()} onClick={() => press(key)}>
            {label}
          </button>
        ))}
        <span className="dim">Shift ↑ ↓ scroll these notes.</span>
      </footer>
    </main>
  );
}
