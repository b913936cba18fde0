import { X } from 'lucide-react';
import { memo, type ReactNode, use, useEffect, useState } from 'react';
import { type HttpHalf, TRACE } from '../../shared/entries.ts';
import { formatDuration } from '../../shared/format.ts';
import type { Detail, DetailPart, Row } from '../../shared/traffic.ts';
import { CopyButton } from '../body/CopyButton.tsx';
import { JsonTree } from '../body/JsonTree.tsx';
import { Marked } from '../body/Marked.tsx';
import { PagedText } from '../body/PagedText.tsx';
import { ask } from '../bridge.ts';
import { TraceSource } from '../debugging/FailingLineView.tsx';
import { Tabs } from '../ui/choices.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { ProblemView } from '../ui/notices.tsx';
import { FillButton, Pane } from '../ui/panes.tsx';
import { useApp } from '../workbench/app-store.ts';
import { entryActions } from './entry-actions.ts';
import { ENTRY_ACTIONS } from './own-actions.ts';
import { ReadOnly, useTraffic } from './traffic-store.ts';

function Headers({ half }: { half: HttpHalf }): ReactNode {
  return half.headers.map(([name, value], index) => (
    <div key={index}>
      <span className="dim">{name}:</span> <Marked text={value} revealable />
    </div>
  ));
}

function Exchange({ exchange: { request, response, took, eventId } }: { exchange: Detail['http'][number] }): ReactNode {
  return (
    <div className="stack mono wrapped exchange">
      <div>
        <span className="outgoing">{request.method}</span> <Marked text={request.url ?? ''} revealable />
        <Headers half={request} />
      </div>
      {request.body && <Marked text={request.body} revealable />}
      {response ? (
        <div>
          <span className={response.status && response.status < 400 ? 'ok' : 'error'}>
            {response.status || 'No response'}
          </span>{' '}
          <span className="dim">after {formatDuration(took ?? 0)}</span>
          <Headers half={response} />
        </div>
      ) : (
        <span className="dim">No response yet.</span>
      )}
      {response?.body && <Marked text={response.body} revealable />}
      {eventId && (
        <div>
          <span className="dim">event id:</span> <Marked text={eventId} />
        </div>
      )}
    </div>
  );
}

function RawPart({
  captureId,
  part: { label, entry, at, raw },
  titled,
}: {
  captureId: string;
  part: DetailPart;
  titled?: boolean;
}): ReactNode {
  return (
    <figure>
      {titled && <figcaption className="dim small">{label}</figcaption>}
      <PagedText locator={{ captureId, entry, at }} first={raw} />
    </figure>
  );
}

function TabContent({
  captureId,
  detail: { parts, http },
  tab,
}: {
  captureId: string;
  detail: Detail;
  tab: string;
}): ReactNode {
  if (tab === 'HTTP') return http.map((exchange, index) => <Exchange key={index} exchange={exchange} />);
  const part = parts.find(({ label }) => label === tab);
  if (!part) return parts.map((each) => <RawPart key={each.entry} captureId={captureId} part={each} titled />);
  return part.outline ? (
    <JsonTree source={{ captureId, entry: part.entry }} outline={part.outline} />
  ) : (
    <RawPart captureId={captureId} part={part} />
  );
}

function EntryButtons({ captureId, row }: { captureId: string; row: Row }): ReactNode {
  const server = useApp(({ servers }) => servers.find((each) => each.captureId === captureId));
  // Which actions apply depends on it.
  useTraffic((state) => state.marked);
  useEffect(() => {
    useTraffic.setState({ chosen: row });
    return () => useTraffic.setState({ chosen: undefined });
  }, [row]);
  return (
    <div className="row wraps entry-buttons">
      {entryActions(ENTRY_ACTIONS, { captureId, row, server }).map(({ title, Icon, run }, index) =>
        Icon ? (
          <IconButton key={index} label={title} Icon={Icon} size={14} onClick={() => void run()} />
        ) : (
          <button key={index} type="button" className="link" aria-label={title} onClick={() => void run()}>
            {title}
          </button>
        ),
      )}
    </div>
  );
}

interface Props {
  captureId: string;
  entry: number;
  /** Changes when the entry does, as when its reply comes. */
  version: string;
  onClose: () => void;
}

export const DetailPane = memo(function DetailPane({ captureId, entry, version, onClose }: Props): ReactNode {
  const { value: detail, problem } = useLoaded(`${entry} ${version}`, () => ask('getDetail', { captureId, entry }));
  const [preferred, setPreferred] = useState('Response');
  const serverId = useApp(({ servers }) => servers.find((each) => each.captureId === captureId)?.profile.id);
  const { parts = [], http = [] } = detail ?? {};
  const tabs = [
    ...parts.map(({ label }) => label),
    ...(http.length > 0 ? ['HTTP'] : []),
    ...(parts[0]?.outline ? ['Raw'] : []),
  ];
  const tab = tabs.includes(preferred) ? preferred : (tabs[0] ?? '');
  const copied = parts.find(({ label }) => label === tab);
  return (
    <Pane name="Detail">
      <div className="row ruled detail-tabs">
        <div className="grow">
          <Tabs label="Detail" choices={tabs.map((id) => ({ id, label: id }))} chosen={tab} onChoose={setPreferred} />
        </div>
        {copied && (
          <CopyButton
            label={`Copy the ${tab.toLowerCase()}`}
            locator={{ captureId, entry: copied.entry, at: copied.at }}
          />
        )}
        <FillButton pane="Detail" />
        <IconButton label="Close the detail" Icon={X} size={14} onClick={onClose} />
      </div>
      <div key={`${detail?.row.entry} ${tab}`} className="scrolls stack" role="tabpanel" tabIndex={0}>
        {problem && <ProblemView problem={problem} />}
        {serverId && detail?.row.note === TRACE && (
          <TraceSource serverId={serverId} captureId={captureId} entry={detail.row.entry} />
        )}
        {detail && <TabContent captureId={captureId} detail={detail} tab={tab} />}
      </div>
      {!use(ReadOnly) && detail && <EntryButtons captureId={captureId} row={detail.row} />}
    </Pane>
  );
});
