// What changed in a server's tools, and what they cost.
import { type ReactNode, useState } from 'react';
import { type CheckReport, describeTokens, type Difference } from '../../shared/checks.ts';
import { formatCount } from '../../shared/format.ts';
import { SafeText } from '../ui/SafeText.tsx';

const ROWS_AT_FIRST = 30;

/** The first rows of a list, and a button for more. */
function useFirst<Row>(rows: Row[]): [Row[], ReactNode] {
  const [most, setMost] = useState(ROWS_AT_FIRST);
  const more = rows.length > most && (
    <button type="button" className="link more" onClick={() => setMost(most * 4)}>
      Show more ({formatCount(rows.length - most)} left)
    </button>
  );
  return [rows.slice(0, most), more];
}

/** Marks the words between what the two texts have in common at the start and at the end. */
function Marked({ text, other = '', Mark }: { text: string; other?: string; Mark: 'del' | 'ins' }): ReactNode {
  const [words = [], others = []] = [text, other].map((whole) => whole.split(/(\s+)/));
  const shared = Math.min(words.length, others.length);
  let [start, end] = [0, 0];
  while (start < shared && words[start] === others[start]) start++;
  while (start + end < shared && words.at(-1 - end) === others.at(-1 - end)) end++;
  const piece = (from: number, to?: number): ReactNode => <SafeText text={words.slice(from, to).join('')} />;
  return (
    <pre>
      <span className="dim">{Mark === 'del' ? '− ' : '+ '}</span>
      {piece(0, start)}
      <Mark>{piece(start, words.length - end)}</Mark>
      {piece(words.length - end)}
    </pre>
  );
}

function DifferenceView({ path, before, after }: Difference): ReactNode {
  return (
    <div className="difference">
      <code className="dim wrapped">
        <SafeText text={path} />
      </code>
      {before !== undefined && <Marked text={before} other={after} Mark="del" />}
      {after !== undefined && <Marked text={after} other={before} Mark="ins" />}
    </div>
  );
}

export function Changes({ changes }: Pick<CheckReport, 'changes'>): ReactNode {
  const [tools, more] = useFirst(changes?.tools ?? []);
  return (
    <section aria-label="Changes">
      <h2>Changes{changes && ` since ${changes.since}`}</h2>
      {tools.length === 0 && (
        <p className="dim">
          {changes ? 'The tools are the same.' : 'The next connection will be compared with this one.'}
        </p>
      )}
      {tools.map(({ name, kind, differences }, index) => (
        <div key={index}>
          <p className="wrapped">
            <code>
              <SafeText text={name} />
            </code>{' '}
            <span className="accent">{kind}</span>
          </p>
          {differences.map((difference, position) => (
            <DifferenceView key={position} {...difference} />
          ))}
        </div>
      ))}
      {more}
    </section>
  );
}

export function Tokens({ tools }: { tools: NonNullable<CheckReport['tools']> }): ReactNode {
  const [shown, more] = useFirst(tools);
  return (
    <section aria-label="Tokens">
      <h2>Tokens</h2>
      <p className="dim">{describeTokens(tools)}</p>
      <ul className="token-costs">
        {shown.map(({ name, tokens }, index) => (
          <li key={index}>
            <code className="clipped">
              <SafeText text={name} />
            </code>
            <span className="token-bar" style={{ width: `${(100 * tokens) / (tools[0]?.tokens ?? 1)}%` }} />
            <span className="mono">{formatCount(tokens)}</span>
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}
