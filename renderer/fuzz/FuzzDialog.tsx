import './fuzz.css';
import { type ReactNode, useEffect, useState } from 'react';
import { FUZZ_DEFAULTS, MOST_RUNS } from '../../shared/fuzz.ts';
import { JsonNode } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { keyOf, type Tool } from '../tools/tools-store.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { ProblemView } from '../ui/notices.tsx';
import { act, closeDialog } from '../workbench/app-store.ts';
import { OldNotice } from '../workbench/OldNotice.tsx';
import { FuzzResults } from './FuzzResults.tsx';
import { startFuzzing, useFuzzing } from './fuzz-store.ts';

const NUMBERS = [
  { name: 'runs', label: 'Inputs', min: 1, max: MOST_RUNS },
  { name: 'seed', label: 'Seed', min: 0, max: Number.MAX_SAFE_INTEGER },
  { name: 'timeout', label: 'Hang after (ms)', min: 1, max: 3_600_000 },
] as const;

export default function FuzzDialog({ server, tool }: { server: ServerState; tool: Tool }): ReactNode {
  const { serverId } = tool;
  const { choices, running, report, stamp, problem } = useFuzzing((all) => all[keyOf(tool)]) ?? {};
  const { transport, sandbox } = server.profile;
  const readOnly = JsonNode.of(tool.definition).get('annotations', 'readOnlyHint')?.raw === 'true';
  const [whyNone, setWhyNone] = useState<string>();
  const [wanted, setWanted] = useState(choices?.confine ?? !readOnly);
  useEffect(() => void act('getSandbox', { serverId }).then((found) => setWhyNone(found?.whyNone)), [serverId]);
  const local = transport === 'stdio';
  const confine = local && (sandbox?.confined === true || (wanted && !whyNone));
  const reachable = sandbox?.allowHosts.filter(Boolean) ?? [];
  const stop = (): void => void (running && act('stopFuzzing', { serverId }));

  function start(form: FormData): void {
    const numberOf = (name: string): number => Number(form.get(name));
    void startFuzzing(tool, { confine, runs: numberOf('runs'), seed: numberOf('seed'), timeout: numberOf('timeout') });
  }

  function close(): void {
    stop();
    closeDialog();
  }

  return (
    <Dialog title={`Try many inputs on ${tool.name}`} onClose={close}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (running) stop();
          else start(new FormData(event.currentTarget));
        }}
      >
        <p className="dim">
          Sends valid, boundary and invalid inputs{' '}
          {local ? 'to a second copy of the server' : 'in a session of its own'}, and shrinks each one that breaks the
          tool.
        </p>
        <div className="row fuzz-numbers">
          {NUMBERS.map(({ label, ...field }) => (
            <label key={field.name}>
              {label}
              <input type="number" required {...field} defaultValue={(choices ?? FUZZ_DEFAULTS)[field.name]} />
            </label>
          ))}
        </div>
        {local && (
          <label className="row">
            <input
              type="checkbox"
              checked={confine}
              disabled={sandbox?.confined === true || whyNone !== undefined}
              onChange={({ target }) => setWanted(target.checked)}
            />
            In the sandbox
          </label>
        )}
        {local && whyNone && <p className="dim wrapped">{whyNone}</p>}
        {!readOnly && (!confine || reachable.length > 0) && (
          <p className="warning wrapped">
            This tool is not marked read-only, so each call may really change something
            {confine && ` at ${reachable.join(', ')}`}.
          </p>
        )}
        <div className="row dialog-buttons">
          <button type="button" onClick={close}>
            Close
          </button>
          <button type="submit" className="primary">
            {running ? 'Stop' : 'Start'}
          </button>
        </div>
      </form>
      {problem && <ProblemView problem={problem} />}
      <OldNotice stamp={stamp} server={server} />
      {running && !report && <p role="status">Starting the server…</p>}
      {report && <FuzzResults server={server} tool={tool} report={report} running={running === true} />}
    </Dialog>
  );
}
