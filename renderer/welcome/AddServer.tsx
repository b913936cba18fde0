import './welcome.css';
import { type ReactNode, useState } from 'react';
import { looksLikeConfig } from '../../shared/command-line.ts';
import type { Profile } from '../../shared/profile.ts';
import { startAudit } from '../audit/audit-store.ts';
import { ask } from '../bridge.ts';
import { openImport } from '../hosts/hosts-store.ts';
import { openTour } from '../scripts/scripts-store.ts';
import { useAction } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { act, closeDialog, refreshState, show, showServer, useApp } from '../workbench/app-store.ts';

/** What is done with a server once it has been added. */
type Start = (serverId: string) => unknown;

const edit: Start = (serverId) => showServer(serverId, 'connection');

const debug: Start = (serverId) => {
  showServer(serverId, 'tools');
  return act('connect', { serverId });
};

const audit: Start = (serverId) => {
  const server = useApp.getState().servers.find(({ profile }) => profile.id === serverId);
  return server && startAudit(server);
};

const script: Start = async (serverId) => {
  const id = await act('saveCall', { serverId, title: 'What it can do', method: 'tools/list', params: '{}' });
  if (id) show('script', id);
};

async function begin(serverId: string, start: Start): Promise<void> {
  await refreshState();
  closeDialog();
  void start(serverId);
}

export async function startDemo(transport: Profile['transport'], start = debug): Promise<void> {
  const added = await act('addDemo', { transport });
  if (added) await begin(added.serverId, start);
}

export const auditDemo = (): Promise<void> => startDemo('stdio', audit);

function takeTour(): Promise<void> {
  closeDialog();
  return openTour();
}

interface JobProps {
  name: string;
  about: string;
  /** Ways to try it with the built-in server, by their labels. */
  trials: Record<string, () => Promise<void>>;
  /** The button that does it with the user's own. */
  children: ReactNode;
}

function Job({ name, about, trials, children }: JobProps): ReactNode {
  return (
    <section className="job" aria-label={name}>
      <h2>{name}</h2>
      <p className="dim">{about}</p>
      {children}
      <div className="job-trials">
        <span className="dim small">Or offline, with the demo server</span>
        {Object.entries(trials).map(([label, run]) => (
          <button key={label} type="button" className="link" onClick={() => void run()}>
            {label}
          </button>
        ))}
      </div>
    </section>
  );
}

export function AddServer(): ReactNode {
  const [pasted, setPasted] = useState('');
  const { problem, follow, clear } = useAction<void>();

  const isConfig = looksLikeConfig(pasted);

  function add(start: Start): void {
    if (isConfig) return openImport({ text: pasted });
    follow(ask('addServer', { pasted }).then(({ serverId }) => begin(serverId, start)));
  }

  return (
    <div className="stack">
      <textarea
        className="mono"
        aria-label="Command line or URL"
        placeholder="npx -y @modelcontextprotocol/server-everything"
        rows={1}
        autoFocus
        value={pasted}
        onChange={({ target }) => {
          setPasted(target.value);
          clear();
        }}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey) return;
          event.preventDefault();
          add(debug);
        }}
      />
      {problem && <ProblemView problem={problem} />}
      <div className="row">
        <span className="dim grow">A command line, a URL or a host's config.</span>
        {!isConfig && (
          <button type="button" className="link" onClick={() => add(edit)}>
            Add without starting
          </button>
        )}
      </div>
      <div className="jobs">
        <Job
          name="Debug"
          about="Call its tools, and see every message and failing line."
          trials={{ 'Demo over stdio': () => startDemo('stdio'), 'Demo over HTTP': () => startDemo('http') }}
        >
          <button type="button" className="primary" onClick={() => add(debug)}>
            {isConfig ? 'Preview the import' : 'Connect'}
          </button>
        </Job>
        <Job
          name="Audit"
          about="Give it fake secrets, and see what it reads, runs and sends."
          trials={{ 'Audit the demo': auditDemo }}
        >
          <button type="button" disabled={isConfig} onClick={() => add(audit)}>
            Audit it
          </button>
        </Job>
        <Job
          name="Demo"
          about="Save calls as a script, then present it or share it."
          trials={{ 'Watch the tour': takeTour }}
        >
          <button type="button" disabled={isConfig} onClick={() => add(script)}>
            Start a script
          </button>
        </Job>
      </div>
    </div>
  );
}
