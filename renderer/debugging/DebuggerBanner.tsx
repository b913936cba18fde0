import type { ReactNode } from 'react';
import { joinCommandLine } from '../../shared/command-line.ts';
import type { Debugger } from '../../shared/debugging.ts';
import type { ServerState } from '../../shared/servers.ts';
import { Banner } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';

function attachSettings({ runtime, address = '' }: Debugger): string {
  const [host, port] = [address.slice(0, address.lastIndexOf(':')), Number(address.split(':').at(-1))];
  const where =
    runtime === 'node' ? { type: 'node', address: host, port } : { type: 'debugpy', connect: { host, port } };
  return JSON.stringify({ name: 'Attach to the MCP server', request: 'attach', ...where }, undefined, 2);
}

function Copy({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <button type="button" onClick={() => void act('copyText', { text })}>
      {label}
    </button>
  );
}

export function DebuggerBanner({ server: { debugger: watched } }: { server: ServerState }): ReactNode {
  if (!watched || watched.state === 'listening') return null;
  const { state, runtime, address = '', interpreter = '' } = watched;
  if (state === 'missing') {
    const command = joinCommandLine([interpreter, '-m', 'pip', 'install', 'debugpy']);
    return (
      <Banner tone="warning" actions={<Copy label="Copy the command" text={command} />}>
        <strong>This Python has no debugpy, so the server runs without a debugger.</strong> Run{' '}
        <code>
          <SafeText text={command} />
        </code>{' '}
        or, in a uv project, <code>uv add --dev debugpy</code>. Then press Debug again.
      </Banner>
    );
  }
  if (state === 'attached')
    return (
      <Banner>
        <strong>A debugger is attached.</strong> Time limits stand still, so a call can wait at a breakpoint.
      </Banner>
    );
  return (
    <Banner tone="warning" actions={<Copy label="Copy for launch.json" text={attachSettings(watched)} />}>
      <strong>
        Waiting for a debugger on <code>{address}</code>.
      </strong>{' '}
      Time limits stand still.
      {runtime === 'node' ? (
        <p>
          In VS Code, run <b>Debug: Attach to Node Process</b>. Or open <code>chrome://inspect</code> in Chrome, or run{' '}
          <code>node inspect {address}</code>.
        </p>
      ) : (
        <p>
          In VS Code, start <b>Python Debugger: Remote Attach</b> with this address. Any debugpy client will do.
        </p>
      )}
    </Banner>
  );
}
