import type { ReactNode } from 'react';
import { MASKED } from '../../shared/entries.ts';
import { isChosen, isExposed, reachAt, reachesServer, stopsAtClient, type Variable } from '../../shared/environment.ts';
import { clip, oneLine } from '../../shared/format.ts';
import { describeSource, HOST_IDS, HOSTS } from '../../shared/hosts.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import type { Listed } from './listing.ts';

const MARKS = { passed: '●', withheld: '·', unverified: '?' };

interface Props {
  rows: Listed[];
  selected: Listed | undefined;
  onSelect: (name: string | undefined) => void;
}

/** A placeholder's name would only repeat the row's. */
function glimpse(value: string): string {
  return oneLine(clip(value.replace(MASKED, '••••••'), 200));
}

function Kind({ variable }: { variable: Variable | undefined }): ReactNode {
  if (!variable?.secretKind)
    return (
      <span className={`clipped${variable?.passed ? ' warning' : ''}`} title={variable?.risk?.label}>
        {variable?.risk?.label}
      </span>
    );
  return (
    <span className={`clipped${isExposed(variable) ? ' error' : ''}`}>
      {`${variable.secretKind}${isChosen(variable.origin) ? ', chosen' : ''}`}
    </span>
  );
}

function fateOf(variable: Variable): string {
  if (stopsAtClient(variable)) return 'client only';
  return variable.passed ? 'passed' : 'withheld';
}

function VariableRow({
  row: { name, variable, source, seen, tone },
  audited,
}: {
  row: Listed;
  audited: boolean;
}): ReactNode {
  const { value, replaces, origin } = variable ?? {};
  const passed = variable && reachesServer(variable);
  const byUser = origin && origin !== 'inherited' && origin !== 'default';
  return (
    <div className={`variable${passed ? '' : ' dim'}`} data-audited={audited}>
      <code className="clipped">
        {origin === 'removed' ? (
          <s>
            <SafeText text={name} />
          </s>
        ) : (
          <SafeText text={name} />
        )}
      </code>
      <code className="clipped dim">
        <SafeText text={glimpse(value ?? '')} />{' '}
        {replaces !== undefined && replaces !== value && (
          <s>
            <SafeText text={glimpse(replaces)} />
          </s>
        )}
      </code>
      <span className="clipped">{variable && fateOf(variable)}</span>
      <span className={`clipped${byUser ? ' accent' : ''}`} title={source}>
        <SafeText text={source} />
      </span>
      <Kind variable={variable} />
      {audited && (
        <span className={`clipped ${tone ?? (seen.startsWith('read') ? '' : 'dim')}`} title={seen}>
          <SafeText text={seen} />
        </span>
      )}
    </div>
  );
}

function HostRow({ row: { name, variable } }: { row: Listed }): ReactNode {
  const matters = variable?.secret && !isChosen(variable.origin) ? 'error' : variable?.risk ? 'warning' : '';
  return (
    <div className="variable host-reach">
      <code className="clipped">
        <SafeText text={name} />
      </code>
      <Kind variable={variable} />
      {HOST_IDS.map((id, index) => {
        const reach = reachAt(variable?.hosts ?? '', index);
        const label = `${HOSTS[id].name}: ${reach}`;
        return (
          <span key={id} role="img" aria-label={label} title={label} className={reach === 'passed' ? matters : 'dim'}>
            {MARKS[reach]}
          </span>
        );
      })}
    </div>
  );
}

function Rows({ rows, selected, onSelect, renderRow }: Props & { renderRow: (row: Listed) => ReactNode }): ReactNode {
  return (
    <VirtualList
      label="Variables"
      count={rows.length}
      selected={selected && rows.indexOf(selected)}
      onSelect={(index) => onSelect(rows[index]?.name)}
      renderRow={(index) => rows[index] && renderRow(rows[index])}
    />
  );
}

export function VariableTable({ audited, ...list }: Props & { audited: boolean }): ReactNode {
  return (
    <>
      <div className="variable list-head" data-audited={audited} aria-hidden>
        <span>Name</span>
        <span>Value</span>
        <span className="clipped">To the server</span>
        <span>Comes from</span>
        <span className="clipped">Kind</span>
        {audited && <span className="clipped">Seen in the last run</span>}
      </div>
      <Rows {...list} renderRow={(row) => <VariableRow row={row} audited={audited} />} />
    </>
  );
}

export function HostMatrix(list: Props): ReactNode {
  return (
    <>
      <div className="variable list-head host-reach" aria-hidden>
        <span className="host-key">{`${MARKS.passed} reaches the server\n${MARKS.withheld} does not\n${MARKS.unverified} unverified`}</span>
        <span className="clipped">Kind</span>
        {HOST_IDS.map((id) => (
          <span
            key={id}
            className="host-name"
            title={[`Source: ${describeSource(HOSTS[id])}`, HOSTS[id].caveat].filter(Boolean).join('\n')}
          >
            {HOSTS[id].name}
          </span>
        ))}
      </div>
      <Rows {...list} renderRow={(row) => <HostRow row={row} />} />
    </>
  );
}
