import type { ReactNode } from 'react';
import { MODIFIER } from '../ui/keys.ts';

interface Props {
  /** Such as "Run" or "Read". */
  verb: string;
  connected: boolean;
  running: boolean;
  onRun: () => unknown;
  onCancel: () => void;
  /** Present once the input has been refused, if it can be sent all the same. */
  onSendAnyway: (() => unknown) | undefined;
}

export function RunButtons({ verb, connected, running, onRun, onCancel, onSendAnyway }: Props): ReactNode {
  return (
    <>
      <button
        type="button"
        className="primary"
        data-keys={`${MODIFIER} ↵`}
        disabled={!connected || running}
        onClick={() => onRun()}
      >
        {verb}
      </button>
      {running && (
        <button type="button" onClick={() => onCancel()}>
          Cancel
        </button>
      )}
      {connected && !running && onSendAnyway && (
        <button type="button" title="Send it as it is, to see what the server does" onClick={() => onSendAnyway()}>
          Send anyway
        </button>
      )}
    </>
  );
}
