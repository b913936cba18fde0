// The tools that a view offers: a form for each, and what came of the last call.
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import { clip, showControls } from '../../shared/format.ts';
import type { Output } from '../../shared/ipc.ts';
import type { ViewTool } from '../../shared/requests/views.ts';
import { BROKEN_JSON } from '../../shared/tool-arguments.ts';
import { ask } from '../bridge.ts';
import { ContentView } from '../content/ContentView.tsx';
import { RunButtons } from '../content/RunButtons.tsx';
import { type Draft, draftOf, readForm } from '../forms/draft.ts';
import { SchemaForm } from '../forms/SchemaForm.tsx';
import { Annotations } from '../tools/Annotations.tsx';
import { useAction } from '../ui/hooks.ts';
import { hasModifier } from '../ui/keys.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';

/** What was typed for a tool, and the schema that it was typed under. */
interface Typed {
  draft: Draft | undefined;
  schema: string;
}

interface FormProps {
  viewId: string;
  tool: ViewTool;
  typed: Typed | undefined;
  onType: (typed: Typed) => void;
}

function ToolForm({ viewId, tool, typed, onType }: FormProps): ReactNode {
  const { name, description, definition, inputSchema: schema } = tool;
  const [refusals, setRefusals] = useState(0);
  const { running, value: result, problem, follow } = useAction<Output<'callViewTool'>>();
  const draft =
    typed && typed.schema !== schema ? draftOf(schema, readForm(typed.schema, typed.draft).json) : typed?.draft;
  const { json, faults } = readForm(schema, draft);

  function send(): void {
    setRefusals(0);
    follow(ask('callViewTool', { viewId, name, toolArguments: json }));
  }
  const run = (): unknown => running || (faults.size > 0 ? setRefusals(refusals + 1) : send());

  // The window would otherwise run the server's tool, and so replace this view.
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || !hasModifier(event)) return;
    event.preventDefault();
    event.stopPropagation();
    run();
  }

  return (
    <div className="stack" onKeyDownCapture={onKeyDown}>
      <Annotations definition={definition} />
      {description && (
        <p className="dim wrapped">
          <SafeText text={clip(description, 2000)} />
        </p>
      )}
      <SchemaForm
        schema={schema}
        draft={draft}
        showFaults={refusals}
        onChange={(next) => onType({ draft: next, schema })}
        onSubmit={run}
      />
      <div className="row wraps">
        <RunButtons
          verb="Call"
          connected
          running={running}
          onRun={run}
          onCancel={() => void act('cancelViewTool', { viewId })}
          onSendAnyway={
            refusals > 0 && faults.size > 0 && ![...faults.values()].includes(BROKEN_JSON) ? send : undefined
          }
        />
        <span className={result?.isError ? 'error' : 'dim'} role="status">
          {running ? 'Waiting for the view.' : result && (result.isError ? 'tool error' : 'done')}
        </span>
      </div>
      {problem &&
        (problem.code === 'cancelled' ? (
          <p className="dim">You cancelled this call.</p>
        ) : (
          <ProblemView problem={problem} />
        ))}
      {result && <ContentView captureId={result.captureId} entry={result.entry} />}
    </div>
  );
}

interface Props {
  viewId: string;
  listed: ViewTool[];
  problem?: Problem;
  shown: boolean;
}

/** Stays mounted while it is folded, so that nothing typed is lost. */
export default function ViewTools({ viewId, listed, problem, shown }: Props): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const [typed, setTyped] = useState(new Map<string, Typed>());
  const tool = listed.find(({ name }) => name === chosen) ?? listed[0];
  return (
    <section className="stack app-tools" aria-label="The view's tools" hidden={!shown}>
      {problem && <ProblemView problem={problem} />}
      {!problem && !tool && <p className="dim">The view lists no tools just now.</p>}
      {tool && (
        <>
          <select aria-label="Tool of the view" value={tool.name} onChange={({ target }) => setChosen(target.value)}>
            {listed.map(({ name }, index) => (
              <option key={index} value={name}>
                {showControls(clip(name, 200))}
              </option>
            ))}
          </select>
          <ToolForm
            key={tool.name}
            viewId={viewId}
            tool={tool}
            typed={typed.get(tool.name)}
            onType={(next) => setTyped(new Map(typed).set(tool.name, next))}
          />
        </>
      )}
    </section>
  );
}
