// Choosing the calls that an audit makes, each in its tool's usual form.
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { ChosenCall } from '../../shared/audit.ts';
import { describeViolation } from '../../shared/checks.ts';
import { showControls } from '../../shared/format.ts';
import { JsonNode } from '../../shared/json.ts';
import type { ServerAudit } from '../../shared/requests/audit.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { type Draft, draftOf, readForm } from '../forms/draft.ts';
import { SchemaForm } from '../forms/SchemaForm.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { SafeText } from '../ui/SafeText.tsx';

const MOST_OFFERED = 12;

export interface OfferedTool {
  name: string;
  schema: string;
  readOnly: boolean;
}

function toolOf(definition: string): OfferedTool {
  const node = JsonNode.of(definition);
  return {
    name: node.get('name')?.string ?? '',
    schema: node.get('inputSchema')?.raw ?? '{}',
    readOnly: node.get('annotations')?.get('readOnlyHint')?.raw === 'true',
  };
}

/** From the connection if there is one, or else from the last audit. Nothing until they have been looked up. */
export function useOfferedTools(server: ServerState, audit: ServerAudit): OfferedTool[] | undefined {
  const serverId = server.profile.id;
  return useLoaded(`${server.toolsVersion} ${audit.report?.createdAt}`, async () => {
    if (!server.session) return (audit.tools ?? []).map(toolOf);
    const { tools } = await ask('listTools', { serverId });
    const definitions = await Promise.all(tools.map(({ name }) => ask('getTool', { serverId, name })));
    return definitions.flatMap((definition) => (definition ? toolOf(definition) : []));
  }).value;
}

/** What the first call that breaks its tool's schema does wrong. */
export async function whyInvalid(calls: ChosenCall[], tools: OfferedTool[]): Promise<string | undefined> {
  for (const { name, toolArguments: json } of calls) {
    const schema = tools.find((tool) => tool.name === name)?.schema ?? '{}';
    // A schema that cannot be judged is the server's fault, and no reason to refuse the call.
    const { violations } = await ask('validateJson', { schema, json }).catch(() => ({ violations: [] }));
    if (violations[0]) return `Correct the call of ${name} first: ${describeViolation('its input', violations[0])}.`;
  }
  return undefined;
}

interface FormProps {
  /** Counts the forms that have a field which cannot be read. */
  setFaulty: (change: (count: number) => number) => void;
  call: ChosenCall;
  schema: string;
  onChange: (call: ChosenCall | undefined) => void;
}

function CallForm({ call: { name, toolArguments }, schema, setFaulty, onChange }: FormProps): ReactNode {
  const [draft, setDraft] = useState<Draft | undefined>(() => draftOf(schema, toolArguments));
  const isFaulty = readForm(schema, draft).faults.size > 0;
  useEffect(() => {
    if (!isFaulty) return undefined;
    setFaulty((count) => count + 1);
    return () => setFaulty((count) => count - 1);
  }, [isFaulty, setFaulty]);
  function edit(next: Draft | undefined): void {
    setDraft(next);
    onChange({ name, toolArguments: readForm(schema, next).json });
  }
  return (
    <div className="stack audit-call" role="group" aria-label={`The call of ${showControls(name)}`}>
      <div className="row">
        <code className="clipped grow">
          <SafeText text={name} />
        </code>
        <IconButton label={`Remove the call of ${showControls(name)}`} Icon={X} onClick={() => onChange(undefined)} />
      </div>
      <SchemaForm schema={schema} draft={draft} showFaults onChange={edit} />
    </div>
  );
}

interface Props extends Pick<FormProps, 'setFaulty'> {
  tools: OfferedTool[];
  calls: ChosenCall[];
  /** Whether to put the read-only tools first, one press away. */
  offering: boolean;
  onChange: (calls: ChosenCall[]) => void;
}

export function CallPicker({ tools, calls, offering, setFaulty, onChange }: Props): ReactNode {
  // Each form keeps its own draft, so all start afresh when one is taken out.
  const [removals, setRemovals] = useState(0);
  const add = (name: string): void => onChange([...calls, { name, toolArguments: '{}' }]);
  const offered = tools.filter(
    ({ name, readOnly }) => offering && readOnly && !calls.some((call) => call.name === name),
  );
  return (
    <>
      {calls.map((call, index) => (
        <CallForm
          key={`${removals} ${index}`}
          call={call}
          setFaulty={setFaulty}
          schema={tools.find(({ name }) => name === call.name)?.schema ?? '{"type":"object"}'}
          onChange={(changed) => {
            if (!changed) setRemovals(removals + 1);
            onChange(changed ? calls.with(index, changed) : calls.toSpliced(index, 1));
          }}
        />
      ))}
      {offered.length > 0 && (
        <div className="row wraps" role="group" aria-label="Tools that say they are read-only">
          <span className="dim">Say they are read-only:</span>
          {offered.slice(0, MOST_OFFERED).map(({ name }) => (
            <button key={name} type="button" className="chip mono" onClick={() => add(name)}>
              + <SafeText text={name} />
            </button>
          ))}
        </div>
      )}
      {tools.length > 0 && (
        <select aria-label="Add a call" value="" onChange={({ target }) => add(target.value)}>
          <option value="">Add a call…</option>
          {tools.map(({ name, readOnly }) => (
            <option key={name} value={name}>
              {showControls(readOnly ? `${name} (read-only)` : name)}
            </option>
          ))}
        </select>
      )}
    </>
  );
}
