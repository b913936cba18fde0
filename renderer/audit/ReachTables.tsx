// The hosts, files, programs and tools of a report.
import { type ReactNode, useState } from 'react';
import type { AuditedTool, AuditReport } from '../../shared/audit.ts';
import { requestsOf } from '../../shared/audit-verdict.ts';
import { fewOf } from '../../shared/audit-verdict.ts';
import { joinCommandLine } from '../../shared/command-line.ts';
import { clip, formatCount } from '../../shared/format.ts';
import { Empty } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { TrafficLink } from './Evidence.tsx';
import { Signed, signOf } from './Sign.tsx';

const PAGE = 200;

interface Props {
  serverId: string;
  report: AuditReport;
}

function Code({ text }: { text: string }): ReactNode {
  return (
    <code className="wrapped">
      <SafeText text={clip(text, 500)} />
    </code>
  );
}

interface TableProps<Item> {
  label: string;
  items: Item[];
  /** What each column shows of an item, by its heading. */
  columns: Record<string, (item: Item) => ReactNode>;
  children?: ReactNode;
}

function Table<Item>({ label, items, columns, children }: TableProps<Item>): ReactNode {
  const [most, setMost] = useState(PAGE);
  return (
    <div className="scrolls stack audit-table" role="region" aria-label={label} tabIndex={0}>
      {items.length > 0 && (
        <table className="grid">
          <thead>
            <tr>
              {Object.keys(columns).map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {items.slice(0, most).map((item, index) => (
              <tr key={index}>
                {Object.entries(columns).map(([heading, cell]) => (
                  <td key={heading}>{cell(item)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {items.length > most && (
        <p>
          <button type="button" className="link" onClick={() => setMost(most + 5 * PAGE)}>
            Show more of the other {formatCount(items.length - most)}
          </button>
        </p>
      )}
      {children}
    </div>
  );
}

type Reach = AuditReport['hosts' | 'files' | 'programs'][number];

function ReachTable<Item extends Reach>(props: TableProps<Item> & { serverId: string; watched: boolean }): ReactNode {
  const { serverId, label, items, columns, watched } = props;
  const [unfolded, setUnfolded] = useState(false);
  const [own, noise] = [items.filter((item) => !item.noise), items.filter((item) => item.noise)];
  return (
    <Table
      label={label}
      items={unfolded ? [...own, ...noise] : own}
      columns={{
        ...columns,
        When: ({ steps }) => <SafeText text={fewOf(steps.map((step) => step.replace(/^the call of /, '')))} />,
        Evidence: ({ entry }) => <TrafficLink serverId={serverId} entry={entry} />,
      }}
    >
      {!watched && (
        <p>
          <Signed sign="partial">{label} were not watched in full, so this list may lack some.</Signed>
        </p>
      )}
      {watched && own.length === 0 && <p>The server itself used none.</p>}
      {noise.length > 0 && (
        <p>
          <button type="button" className="link" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? 'Hide' : 'Show'} {formatCount(noise.length)} that its runtime or launcher used
          </button>
        </p>
      )}
    </Table>
  );
}

export function Hosts({ serverId, report }: Props): ReactNode {
  return (
    <ReachTable
      serverId={serverId}
      label="Hosts"
      items={report.hosts}
      watched={report.coverage.watched.network}
      columns={{
        Host: ({ host, ports }) => <Code text={ports.length > 0 ? `${host}:${ports.join(', ')}` : host} />,
        'What happened': ({ reached, ports, unanswered }) =>
          unanswered ? (
            <SafeText text={`did not answer a request: ${unanswered}`} />
          ) : reached ? (
            'really reached'
          ) : ports.length > 0 ? (
            'tried, and nothing left'
          ) : (
            'only looked up'
          ),
        Requests: requestsOf,
        Secrets: ({ secrets }) => <Code text={secrets.join(', ')} />,
      }}
    />
  );
}

export function Files({ serverId, report }: Props): ReactNode {
  return (
    <ReachTable
      serverId={serverId}
      label="Files"
      items={report.files}
      watched={report.coverage.watched.files}
      columns={{
        File: ({ path, credentials }) => (
          <>
            <Code text={path} /> {credentials && <span className="chip">credentials</span>}
          </>
        ),
        'What happened': ({ access }) => access.join(', ').replace('missing', 'looked for, missing'),
      }}
    />
  );
}

export function Programs({ serverId, report }: Props): ReactNode {
  return (
    <ReachTable
      serverId={serverId}
      label="Programs"
      items={report.programs}
      watched={report.coverage.watched.programs}
      columns={{
        Program: ({ path }) => <Code text={path} />,
        Arguments: (program) => <Code text={joinCommandLine(program.arguments)} />,
        Starts: ({ count, failed }) => (failed ? 'tried, did not start' : formatCount(count)),
      }}
    />
  );
}

function hintsOf({ readOnly, destructive, openWorld }: AuditedTool): string {
  return [readOnly && 'read-only', destructive && 'destructive', openWorld === false && 'closed-world']
    .filter(Boolean)
    .join(', ');
}

export function Tools({ report, onChoose }: Props & { onChoose: (finding: string) => void }): ReactNode {
  const tools = report.tools?.details ?? [];
  if (tools.length === 0)
    return <Empty>{report.tools ? 'It lists no tools.' : 'Its tools could not be listed.'}</Empty>;
  const findingsOf = ({ name }: AuditedTool): ReactNode =>
    report.findings
      .filter(
        ({ level, where, steps }) => level !== 'note' && (where === name || steps?.includes(`the call of ${name}`)),
      )
      .map((finding) => (
        <button
          key={finding.id}
          type="button"
          className="link"
          title={finding.message}
          onClick={() => onChoose(finding.id)}
        >
          <Signed sign={signOf(finding)}>{finding.rule}</Signed>
        </button>
      ));
  return (
    <Table
      label="Tools"
      items={tools}
      columns={{
        Tool: ({ name }) => (
          <span className="tool-cell">
            <Code text={name} />
          </span>
        ),
        'Says it is': (tool) => <span className="tool-cell">{hintsOf(tool)}</span>,
        Call: ({ outcome }) =>
          ['answered', 'partly failed', 'failed'].includes(outcome) ? (
            outcome
          ) : (
            <Signed sign="partial">{outcome}</Signed>
          ),
        Findings: findingsOf,
        Description: ({ description }) => (
          <span className="dim wrapped">
            <SafeText text={clip(description, 10_000)} />
          </span>
        ),
      }}
    />
  );
}
