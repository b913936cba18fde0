import { Eraser, Tag } from 'lucide-react';
import { memo, type ReactNode, use } from 'react';
import { describeViolation } from '../../shared/checks.ts';
import { clip } from '../../shared/format.ts';
import { indentJson, jsonObjectProblem } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { BROKEN_JSON, passwordNames } from '../../shared/tool-arguments.ts';
import { isRunning } from '../content/run.ts';
import { RunButtons } from '../content/RunButtons.tsx';
import { readForm, shapeOf } from '../forms/draft.ts';
import { SchemaForm } from '../forms/SchemaForm.tsx';
import { useWarnings } from '../forms/use-warnings.ts';
import { Segmented } from '../ui/choices.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { FillButton, Pane } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { takesCalls } from '../workbench/connecting.ts';
import { ToolAddons } from './addon.ts';
import { Annotations } from './Annotations.tsx';
import { MetaBox } from './MetaBox.tsx';
import {
  cancelSelected,
  clearArguments,
  editInput,
  INPUT_VIEWS,
  inputOf,
  jsonOf,
  keyOf,
  runSelected,
  switchView,
  type Tool,
  type ToolInput,
  useTools,
} from './tools-store.ts';

const JsonEditor = onDemand(() => import('../ui/JsonEditor.tsx'));

const Form = memo(function Form({ tool, input: { draft, refused } }: { tool: Tool; input: ToolInput }): ReactNode {
  const { kind, fields } = shapeOf(tool.inputSchema);
  return (
    <div className="scrolls stack tool-form">
      <Annotations definition={tool.definition} />
      {tool.description && (
        <p className="dim wrapped">
          <SafeText text={clip(tool.description, 10_000)} />
        </p>
      )}
      {kind === 'object' && fields.length === 0 && <p className="dim">The schema names no arguments.</p>}
      <SchemaForm
        schema={tool.inputSchema}
        draft={draft}
        showFaults={refused}
        onChange={(next) => editInput(tool, { draft: next, json: undefined })}
        onSubmit={() => void runSelected(tool.serverId)}
      />
    </div>
  );
});

/** Whether the form was refused for faults that can be sent: anything but broken JSON. */
function canForce(tool: Tool, { view, refused, json, draft }: ToolInput): boolean {
  const faults =
    view === 'form' && refused && json === undefined ? [...readForm(tool.inputSchema, draft).faults.values()] : [];
  return faults.length > 0 && !faults.includes(BROKEN_JSON);
}

function TextView({ tool, input }: { tool: Tool; input: ToolInput }): ReactNode {
  const { view, refused, loads } = input;
  const json = jsonOf(tool, input);
  const problem = view === 'json' && refused ? jsonObjectProblem(json) : undefined;
  const [warning] = useWarnings(tool.inputSchema, view === 'json' && !jsonObjectProblem(json) ? json : undefined);
  return (
    <div className="column grow tool-editor">
      {view === 'json' ? (
        <JsonEditor
          key={loads}
          label="Arguments as JSON"
          concealed={passwordNames(tool.inputSchema)}
          initialText={json}
          onChange={(text) => editInput(tool, { json: text, draft: undefined })}
        />
      ) : (
        <JsonEditor key={tool.definition} label="Tool definition" initialText={indentJson(tool.definition)} />
      )}

      {warning && (
        <p className="warning wrapped" role="status">
          <SafeText text={describeViolation(warning.at ? '' : 'The input', warning)} />
        </p>
      )}
      {problem && (
        <p className="error" role="alert">
          The input {problem}.
        </p>
      )}
    </div>
  );
}

export function InputPane({ tool, server }: { tool: Tool; server: ServerState }): ReactNode {
  const addons = use(ToolAddons);
  const connected = takesCalls(server);
  const key = keyOf(tool);
  const input = useTools((tools) => inputOf(tools, tool));
  const running = useTools(({ runs }) => isRunning(runs[key]));
  return (
    <Pane name="Input">
      <div className="toolbar wraps">
        <h2 className="mono clipped grow tool-name">
          <SafeText text={clip(tool.name, 200)} />
        </h2>
        <div className="row tool-views">
          {(input.draft ?? input.json) !== undefined && (
            <IconButton label="Clear the arguments" Icon={Eraser} onClick={() => clearArguments(tool)} />
          )}
          {input.meta === undefined && (
            <IconButton label="Add _meta" Icon={Tag} onClick={() => editInput(tool, { meta: '' })} />
          )}
          <Segmented
            label="Input view"
            choices={INPUT_VIEWS}
            chosen={[input.view]}
            onChoose={(view) => switchView(tool, view)}
          />
          <FillButton pane="Input" />
        </div>
      </div>
      {input.view === 'form' ? (
        <Form key={key} tool={tool} input={input} />
      ) : (
        <TextView key={key} tool={tool} input={input} />
      )}
      <MetaBox key={`meta ${key}`} tool={tool} input={input} />
      <div className="toolbar wraps">
        <RunButtons
          verb="Run"
          connected={connected}
          running={running}
          onRun={() => runSelected(tool.serverId)}
          onCancel={() => cancelSelected(tool.serverId)}
          onSendAnyway={canForce(tool, input) ? () => runSelected(tool.serverId, { anyway: true }) : undefined}
        />
        {addons.map(({ Action }, index) => Action && <Action key={`${index} ${key}`} server={server} tool={tool} />)}
        {!connected && !running && !server.problem && <span className="dim clipped">Connect to run it.</span>}
      </div>
    </Pane>
  );
}
