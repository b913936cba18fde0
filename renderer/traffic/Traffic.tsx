import './traffic.css';
import { memo, type ReactNode, useCallback, useEffect, useState } from 'react';
import { formatCount, formatSize, plural } from '../../shared/format.ts';
import type { Row, RowPage } from '../../shared/traffic.ts';
import { Segmented } from '../ui/choices.tsx';
import { Banner, Empty } from '../ui/notices.tsx';
import { FillButton, Pane, Split } from '../ui/panes.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { DetailPane } from './DetailPane.tsx';
import { FILTER_BOX_ID, GROUP_CHOICES, setFollowing, toggleGroup, useTraffic } from './traffic-store.ts';
import { TrafficHead, TrafficRow } from './TrafficRow.tsx';
import { useRows } from './use-rows.ts';

const OVERSCAN = 30;

/** A row chosen by its place becomes an entry once that part of the list has loaded. */
type Selection = { index: number; entry?: undefined } | { entry: number; index?: undefined };

function Toolbar(): ReactNode {
  const { query, groups, following } = useTraffic();
  return (
    <div className="toolbar ruled">
      <h2>Traffic</h2>
      <input
        id={FILTER_BOX_ID}
        type="search"
        className="mono"
        aria-label="Filter traffic"
        placeholder="Filter: text, method:tools/call, is:error, took>1s"
        value={query}
        onChange={({ target }) => useTraffic.setState({ query: target.value })}
      />
      <Segmented label="Kinds of entry" choices={GROUP_CHOICES} chosen={groups} onChoose={toggleGroup} />
      <button
        type="button"
        aria-pressed={following}
        title="Keep the newest entry in view"
        onClick={() => setFollowing(!following)}
      >
        Following
      </button>
      <FillButton pane="Traffic" />
    </div>
  );
}

function StatusBar({ page }: { page: RowPage | undefined }): ReactNode {
  const count = (amount: number, noun: 'error' | 'warning' | 'leak'): ReactNode =>
    amount > 0 && (
      <button
        type="button"
        className={`link ${noun === 'warning' ? noun : 'error'}`}
        title={`Show only ${noun}s`}
        onClick={() => useTraffic.setState({ query: `is:${noun}` })}
      >
        {plural(amount, noun)}
      </button>
    );
  return (
    <footer className="row status-bar">
      {page && (
        <>
          <span>{`${formatCount(page.matching)} of ${formatCount(page.total)} entries${page.busy ? `, ${page.busy}…` : ''}`}</span>
          <span>{formatSize(page.bytes)}</span>
          {count(page.leaks, 'leak')}
          {count(page.errors, 'error')}
          {count(page.warnings, 'warning')}
        </>
      )}
      <span className="grow" />
      <span>Secrets masked</span>
      {page && !page.damage && <span>Capture saved</span>}
    </footer>
  );
}

export const Traffic = memo(function Traffic({ captureId }: { captureId: string | undefined }): ReactNode {
  const { query, groups, following, wanted } = useTraffic();
  const revealed = wanted?.captureId === captureId ? wanted : undefined;
  const [shown, setShown] = useState({ first: 0, visible: 0 });
  const [selection, setSelection] = useState<Selection>();
  const range = following
    ? { count: shown.visible + 1 }
    : { start: Math.max(0, shown.first - OVERSCAN), count: shown.visible + 2 * OVERSCAN };
  const { page, problem } = useRows(captureId ? { captureId, query, groups, ...range } : undefined);
  const closeDetail = useCallback(() => setSelection(undefined), []);
  useEffect(() => setFollowing(true), []);
  const [lastRevealed, setLastRevealed] = useState(revealed);
  if (revealed && revealed !== lastRevealed) {
    setLastRevealed(revealed);
    setSelection({ entry: revealed.entry });
  }

  const rowAt = (index: number): Row | undefined => page?.rows[index - page.start];
  const resolved = selection?.index === undefined ? undefined : rowAt(selection.index);
  if (resolved) setSelection({ entry: resolved.entry });
  const slot = page?.rows.findIndex(({ entry }) => entry === selection?.entry) ?? -1;
  const fault = problem?.message ?? page?.damage;
  return (
    <Pane name="Traffic">
      <Toolbar />
      {fault && <Banner tone={problem?.code === 'options' ? 'warning' : 'error'}>{fault}</Banner>}
      <Split name="traffic" sizes={[undefined, '34%']}>
        <div className="column traffic-list">
          <TrafficHead />
          {(!captureId || (page?.matching === 0 && !page.busy)) && (
            <Empty>
              {page?.total
                ? 'Nothing passes this filter.'
                : 'Messages, stderr and events appear here once you connect.'}
            </Empty>
          )}
          <VirtualList
            label="Traffic entries"
            count={page?.matching ?? 0}
            selected={page && slot !== -1 ? page.start + slot : selection?.index}
            revealed={revealed}
            following={following}
            onFollowingChange={setFollowing}
            onWindowChange={(first, visible) => setShown({ first, visible })}
            onSelect={(index) => {
              setSelection({ index });
              // Reading a row should not fight a flood, but a short list has nowhere to scroll.
              if ((page?.matching ?? 0) >= shown.visible) setFollowing(false);
            }}
            renderRow={(index) => {
              const row = rowAt(index);
              return row && <TrafficRow row={row} />;
            }}
          />
        </div>
        {captureId && selection?.entry !== undefined && (
          <DetailPane
            captureId={captureId}
            entry={selection.entry}
            pending={page?.rows[slot]?.pending ?? false}
            onClose={closeDetail}
          />
        )}
      </Split>
      <StatusBar page={page} />
    </Pane>
  );
});
