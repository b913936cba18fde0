import { ChartColumn, SendHorizontal } from 'lucide-react';
import { memo, type ReactNode, use } from 'react';
import { formatCount, formatSize, plural } from '../../shared/format.ts';
import type { RowPage } from '../../shared/traffic.ts';
import { Segmented } from '../ui/choices.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { FillButton } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { useApp } from '../workbench/app-store.ts';
import { captureActions } from './entry-actions.ts';
import { FilterBox } from './FilterBox.tsx';
import { Menu } from './Menu.tsx';
import { CAPTURE_ACTIONS, composeMessage, LIMITS_ACTION } from './own-actions.ts';
import {
  GROUP_CHOICES,
  ReadOnly,
  setFollowing,
  setQuery,
  toggleFigures,
  toggleGroup,
  useTraffic,
} from './traffic-store.ts';

function CaptureButtons({ captureId }: { captureId: string }): ReactNode {
  const showsFigures = useTraffic((state) => state.showsFigures);
  const editable = !use(ReadOnly);
  const capture = { captureId, server: useApp(({ servers }) => servers.find((each) => each.captureId === captureId)) };
  return (
    <div className="row traffic-icons">
      {editable && (
        <IconButton label="Send a message" Icon={SendHorizontal} size={14} onClick={() => composeMessage(capture)} />
      )}
      <IconButton
        label="Statistics"
        Icon={ChartColumn}
        size={14}
        title="Statistics by method"
        aria-pressed={showsFigures}
        onClick={toggleFigures}
      />
      {editable && (
        <Menu label="Export and more" actions={[...captureActions(CAPTURE_ACTIONS, capture), LIMITS_ACTION]} />
      )}
    </div>
  );
}

export const Toolbar = memo(function Toolbar(props: { captureId: string | undefined; fault?: string }): ReactNode {
  const groups = useTraffic((state) => state.groups);
  const following = useTraffic((state) => state.following);
  return (
    <div className="toolbar ruled traffic-toolbar">
      <h2>Traffic</h2>
      <FilterBox {...props} />
      <Segmented label="Kinds of entry" choices={GROUP_CHOICES} chosen={groups} onChoose={toggleGroup} />
      {!use(ReadOnly) && (
        <button
          type="button"
          aria-pressed={following}
          title="Keep the newest entry in view"
          onClick={() => setFollowing(!following)}
        >
          Following
        </button>
      )}
      {props.captureId && <CaptureButtons captureId={props.captureId} />}
      <FillButton pane="Traffic" />
    </div>
  );
});

const TALLIES = {
  leak: (amount: number) => `${formatCount(amount)} ${amount === 1 ? 'entry' : 'entries'} with a leak`,
  error: (amount: number) => plural(amount, 'error'),
  warning: (amount: number) => plural(amount, 'warning'),
  pinned: (amount: number) => `${formatCount(amount)} pinned`,
};

function Tally({ amount, state, tone }: { amount: number; state: keyof typeof TALLIES; tone: string }): ReactNode {
  return (
    amount > 0 && (
      <button type="button" className={`link ${tone}`} title="Show only these" onClick={() => setQuery(`is:${state}`)}>
        {TALLIES[state](amount)}
      </button>
    )
  );
}

export function StatusBar({ page }: { page: RowPage | undefined }): ReactNode {
  const remark = useTraffic((state) => state.remark);
  return (
    <footer className="row status-bar">
      {page && (
        <>
          <span>{`${formatCount(page.passing)} of ${formatCount(page.total)} entries${page.busy ? `, ${page.busy}…` : ''}`}</span>
          {page.busy === 'searching' && (
            <button type="button" className="link" onClick={() => useTraffic.setState({ suspended: true })}>
              Cancel the search
            </button>
          )}
          <span>{formatSize(page.bytes)}</span>
          <Tally amount={page.leaks} state="leak" tone="error" />
          <Tally amount={page.errors} state="error" tone="error" />
          <Tally amount={page.warnings} state="warning" tone="warning" />
          <Tally amount={page.pins} state="pinned" tone="" />
        </>
      )}
      <span className="grow clipped remark" aria-live="polite">
        {remark && <SafeText text={remark} />}
      </span>
      <span>Secrets masked</span>
      {!use(ReadOnly) && page && !page.damage && <span>Capture saved</span>}
    </footer>
  );
}
