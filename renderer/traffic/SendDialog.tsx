import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import { MOST_AT_ONCE, MOST_REPEATS, type Sending } from '../../shared/traffic.ts';
import { ask, problemOf } from '../bridge.ts';
import { Segmented } from '../ui/choices.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import JsonEditor from '../ui/JsonEditor.tsx';
import { hasModifier } from '../ui/keys.ts';
import { useMissingValues } from '../ui/missing-values.tsx';
import { act, closeDialog, showServer, useApp } from '../workbench/app-store.ts';
import { LatencyPlot } from './LatencyPlot.tsx';
import { showEntry, type TrafficDialog, useTraffic } from './traffic-store.ts';

const POLL_INTERVAL = 150;
const WAYS = [
  {
    id: 'request',
    label: 'As a message',
    help: 'It gets a fresh id and what the protocol requires. Without an id it is a notification.',
  },
  {
    id: 'exact',
    label: 'Exactly as typed',
    help: 'Nothing is added or checked, so it can be malformed. Any reply shows in Traffic.',
  },
];

/** Edits that have not been sent, by the message that they began from. They outlast the dialog. */
const unsent = new Map<string, string>();

function Count({ label, most, initial }: { label: string; most: number; initial: number }): ReactNode {
  return (
    <label className="row">
      {label}
      <input type="number" name={label} min={1} max={most} defaultValue={initial} required />
    </label>
  );
}

export function SendDialog({ draft }: { draft: TrafficDialog & { kind: 'send' } }): ReactNode {
  const connected = useApp((app) => app.servers).filter(({ session }) => session);
  const [serverId, setServerId] = useState(draft.serverId ?? connected[0]?.profile.id ?? '');
  const origin = `${draft.serverId} ${draft.times} ${draft.text}`;
  const [initialText] = useState(unsent.get(origin) ?? draft.text);
  const [text, setText] = useState(initialText);
  const [exact, setExact] = useState(draft.exact);
  /** How many times the message is being sent. */
  const [underWay, setUnderWay] = useState(0);
  const [{ sending, problem }, setOutcome] = useState<{ sending?: Sending; problem?: Problem }>({});
  const { supplied, view: problemView } = useMissingValues(problem);
  const form = useRef<HTMLFormElement>(null);
  const server = connected.find(({ profile }) => profile.id === serverId);
  useEffect(() => form.current?.querySelector<HTMLElement>('[role=textbox]')?.focus(), []);
  useEffect(() => {
    if (underWay < 2) return undefined;
    let polling = true;
    const poll = (): void => void act('getSending', undefined).then((now) => polling && setOutcome({ sending: now }));
    const timer = setInterval(poll, POLL_INTERVAL);
    return () => {
      polling = false;
      clearInterval(timer);
    };
  }, [underWay]);

  function edit(next: string): void {
    unsent.set(origin, next);
    setText(next);
  }

  function close(): void {
    // One slow call may go on out of sight; a load test should not.
    if (underWay > 1) void act('stopSending', undefined);
    closeDialog();
  }

  async function send(fields: FormData): Promise<void> {
    const [times, concurrency] = [Number(fields.get('Times')), Number(fields.get('At once'))];
    setUnderWay(times);
    setOutcome({});
    try {
      const sent = await ask('sendMessage', {
        serverId,
        text,
        exact,
        times,
        concurrency,
        captureId: draft.captureId,
        supplied,
      });
      if (!sent.problem && unsent.get(origin) === text) unsent.delete(origin);
      setOutcome({ sending: times > 1 ? sent : undefined, problem: sent.problem });
      if (times > 1 || !form.current || sent.entry === undefined || !server?.captureId) return;
      closeDialog();
      if (useTraffic.getState().captureId !== server.captureId) showServer(serverId);
      await showEntry(server.captureId, sent.entry);
    } catch (error) {
      setOutcome({ problem: problemOf(error) });
    } finally {
      setUnderWay(0);
    }
  }

  return (
    <Dialog title="Send a message" onClose={close}>
      <form
        ref={form}
        className="stack send-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (server && underWay === 0) void send(new FormData(event.currentTarget));
        }}
        onKeyDownCapture={(event) => {
          if (event.key !== 'Enter' || !hasModifier(event)) return;
          event.preventDefault();
          event.currentTarget.requestSubmit();
        }}
      >
        <JsonEditor label="Message" initialText={initialText} onChange={edit} />
        <div className="row wraps">
          <Segmented
            label="How to send it"
            choices={WAYS}
            chosen={[exact ? 'exact' : 'request']}
            onChoose={(id) => setExact(id === 'exact')}
          />
          <span className="dim small grow">{WAYS[Number(exact)]?.help}</span>
        </div>
        <div className="row wraps">
          <label className="row grow">
            To
            <select value={server ? serverId : ''} onChange={({ target }) => setServerId(target.value)}>
              {!server && (
                <option value="">{connected.length > 0 ? 'Choose a server' : 'No server is connected'}</option>
              )}
              {connected.map(({ profile, name }) => (
                <option key={profile.id} value={profile.id}>
                  {name}
                </option>
              ))}
            </select>
          </label>
          <Count label="Times" most={MOST_REPEATS} initial={draft.times} />
          <Count label="At once" most={MOST_AT_ONCE} initial={1} />
        </div>
        {sending && sending.done > 0 && <LatencyPlot sending={sending} />}
        {problemView}
        <div className="row dialog-buttons">
          <span className="grow dim">{underWay > 0 && 'Waiting for the server…'}</span>
          <button type="button" onClick={close}>
            Close
          </button>
          {underWay > 0 && (
            <button type="button" onClick={() => void act('stopSending', undefined)}>
              Stop
            </button>
          )}
          <button type="submit" className="primary" disabled={!server || underWay > 0}>
            Send
          </button>
        </div>
      </form>
    </Dialog>
  );
}
