import './traffic.css';
import { memo, type ReactNode, useCallback, useEffect, useState } from 'react';
import { timeRangeOf } from '../../shared/filter-editing.ts';
import type { Row } from '../../shared/traffic.ts';
import { Hits, hitsPattern } from '../body/Marked.tsx';
import { Banner, Empty } from '../ui/notices.tsx';
import { Pane, Split } from '../ui/panes.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { DetailPane } from './DetailPane.tsx';
import { Figures } from './Figures.tsx';
import { OverviewStrip } from './OverviewStrip.tsx';
import { appliedQuery, setFollowing, useTraffic } from './traffic-store.ts';
import { StatusBar, Toolbar } from './TrafficBars.tsx';
import { TrafficHead, TrafficRow } from './TrafficRow.tsx';
import { useRows } from './use-rows.ts';

const OVERSCAN = 30;

/** A row chosen by its place becomes an entry once that part of the list has loaded. */
type Selection = { index: number; entry?: undefined } | { entry: number; index?: undefined };

export const Traffic = memo(function Traffic({ captureId }: { captureId: string | undefined }): ReactNode {
  const state = useTraffic();
  const { groups, following, wanted, showsFigures } = state;
  const query = appliedQuery(state);
  const revealed = wanted?.captureId === captureId ? wanted : undefined;
  const [shown, setShown] = useState({ first: 0, visible: 0 });
  const [selection, setSelection] = useState<Selection>();
  const view = captureId ? { captureId, query, groups } : undefined;
  const range = following
    ? { count: shown.visible + 1 }
    : { start: Math.max(0, shown.first - OVERSCAN), count: shown.visible + 2 * OVERSCAN };
  const { page, problem } = useRows(view && { ...view, ...range, chosen: selection?.entry });
  const closeDetail = useCallback(() => setSelection(undefined), [setSelection]);
  useEffect(() => {
    // `showEntry` may be what brought this capture on screen.
    useTraffic.setState((last) => ({ captureId, following: !last.wanted || last.wanted.captureId !== captureId }));
    return () =>
      useTraffic.setState((last) =>
        last.captureId === captureId
          ? { captureId: undefined, wanted: last.wanted?.captureId === captureId ? undefined : last.wanted }
          : last,
      );
  }, [captureId]);
  const [lastRevealed, setLastRevealed] = useState<typeof revealed>();
  if (revealed && revealed !== lastRevealed) {
    setLastRevealed(revealed);
    setSelection({ entry: revealed.entry });
  }

  const rowAt = (index: number): Row | undefined => page?.rows[index - page.start];
  const resolved = selection?.index === undefined ? undefined : rowAt(selection.index);
  if (resolved) setSelection({ entry: resolved.entry });
  const slot = page?.rows.findIndex(({ entry }) => entry === selection?.entry) ?? -1;
  const chosen = page?.rows[slot] ?? page?.chosen?.row;
  // Until the next page has come, the last one tells of the entry that was selected before.
  const offPage = chosen?.entry === selection?.entry ? page?.chosen?.index : undefined;
  const filterFault = problem?.code === 'input' ? problem.message : undefined;
  const fault = (filterFault ? undefined : problem?.message) ?? page?.damage;
  const { from = 0, to = page?.overview.end ?? 1 } = timeRangeOf(query);
  const list = (
    <Split name="traffic" sizes={[undefined, '37%']}>
      <div className="column traffic-list">
        <TrafficHead />
        {(!captureId || page?.matching === 0) && (
          <Empty>
            {page?.busy
              ? 'Nothing yet…'
              : page?.total
                ? 'Nothing passes this filter.'
                : 'Messages, stderr and events appear here once you connect.'}
          </Empty>
        )}
        <VirtualList
          label="Traffic entries"
          count={page?.matching ?? 0}
          selected={page && slot !== -1 ? page.start + slot : (selection?.index ?? offPage)}
          selectedKey={selection?.entry}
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
            return row && <TrafficRow row={row} from={from} to={to} />;
          }}
        />
      </div>
      {captureId && selection && (selection.entry ?? chosen?.entry) !== undefined && (
        <DetailPane
          captureId={captureId}
          entry={selection.entry ?? chosen?.entry ?? 0}
          version={`${chosen?.pending} ${chosen?.pinned}`}
          onClose={closeDetail}
        />
      )}
    </Split>
  );
  return (
    <Pane name="Traffic">
      <Toolbar captureId={captureId} fault={filterFault} />
      <OverviewStrip overview={page?.overview} query={query} />
      {fault && <Banner tone="error">{fault}</Banner>}
      <Hits value={hitsPattern(page?.hits ?? [])}>
        {showsFigures && view ? <Figures view={view} bytes={page?.bytes ?? 0} /> : list}
      </Hits>
      <StatusBar page={page} />
    </Pane>
  );
});
