import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { suggest, type Suggestion } from '../../shared/filter-editing.ts';
import { ask } from '../bridge.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { FILTER_BOX_ID, setQuery, useTraffic } from './traffic-store.ts';

const LIST_ID = 'traffic-suggestions';
const optionId = (index: number): string => `${LIST_ID}-${index}`;

/** Suggestions lie in one line over the overview, so that the rows stay in sight while one types. */
export function FilterBox({ captureId, fault }: { captureId: string | undefined; fault?: string }): ReactNode {
  const query = useTraffic((state) => state.query);
  const suspended = useTraffic((state) => state.suspended);
  const [names, setNames] = useState<Parameters<typeof suggest>[1]>({ methods: [], tools: [] });
  /** Absent while nothing is to be suggested. */
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(-1);
  const suggestions = caret === undefined ? [] : suggest(query.slice(0, caret), names);
  const warning = suspended ? 'The search was cancelled, so all is shown. Press Enter to try it again.' : fault;

  function moveCaret(to: number | undefined): void {
    setCaret(to);
    setActive(-1);
  }

  function accept({ completed }: Suggestion): void {
    const box = document.getElementById(FILTER_BOX_ID) as HTMLInputElement;
    // Setting it here first keeps the caret in its place when the query is drawn.
    box.value =
      completed +
      query
        .slice(caret)
        .replace(/^\S*\s?/, completed.endsWith(' ') ? '' : ' ')
        .trimEnd();
    box.setSelectionRange(completed.length, completed.length);
    setQuery(box.value);
    moveCaret(completed.length);
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = suggestions[active];
    if (step && suggestions.length > 0) {
      const next = (Math.max(active, -step) + step + suggestions.length) % suggestions.length;
      setActive(active === -1 && step === -1 ? suggestions.length - 1 : next);
      requestAnimationFrame(() =>
        document
          .querySelector(`#${LIST_ID} [aria-selected=true]`)
          ?.scrollIntoView({ block: 'nearest', inline: 'nearest' }),
      );
    } else if (step) moveCaret(event.currentTarget.selectionStart ?? 0);
    else if (chosen && (event.key === 'Enter' || event.key === 'Tab')) accept(chosen);
    else if (event.key === 'Enter') setQuery(query);
    else return;
    event.preventDefault();
  }

  return (
    <>
      <input
        id={FILTER_BOX_ID}
        type="search"
        role="combobox"
        className="mono"
        aria-label="Filter traffic"
        aria-expanded={suggestions.length > 0}
        aria-controls={LIST_ID}
        aria-activedescendant={suggestions[active] && optionId(active)}
        aria-invalid={fault !== undefined && suggestions.length === 0}
        placeholder='Filter: text, "a phrase", /regex/, -not, is:error, took>1s'
        spellCheck={false}
        maxLength={10_000}
        value={query}
        onChange={({ target }) => {
          setQuery(target.value);
          moveCaret(target.selectionStart ?? 0);
        }}
        onFocus={({ target }) => {
          if (target.value === '') moveCaret(0);
          if (captureId) ask('getNames', { captureId }).then(setNames, () => {});
        }}
        onBlur={() => moveCaret(undefined)}
        onKeyDown={onKeyDown}
      />
      {warning && (suspended || suggestions.length === 0) ? (
        <div className="row filter-help warning" role="status">
          <span className="clipped" title={warning}>
            {warning}
          </span>
        </div>
      ) : (
        suggestions.length > 0 && (
          <div className="row filter-help">
            <div id={LIST_ID} className="row mono" role="listbox" aria-label="Suggestions">
              {suggestions.map((suggestion, index) => (
                <span
                  key={suggestion.label}
                  id={optionId(index)}
                  role="option"
                  aria-selected={index === active}
                  title={suggestion.meaning}
                  onMouseDown={(event) => event.preventDefault()}
                  onClick={() => accept(suggestion)}
                >
                  <SafeText text={suggestion.label} />
                </span>
              ))}
            </div>
            <span className="dim small">{suggestions[active]?.meaning ?? '↓ to choose'}</span>
          </div>
        )
      )}
    </>
  );
}
