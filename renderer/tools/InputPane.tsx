import { lazy, memo, type ReactNode, Suspense } from 'react';
import { clip } from '../../shared/format.ts';
import { indentJson, jsonObjectProblem } from '../../shared/json.ts';
import { Segmented } from '../ui/choices.tsx';
import { MODIFIER } from '../ui/keys.ts';
import { FillButton, Pane } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { ArgumentField } from './ArgumentField.tsx';
import { type FieldValue, formToJson, shownFields } from './form-model.ts';
import {
  cancelSelected,
  editInput,
  inputOf,
  type InputView,
  keyOf,
  runSelected,
  switchView,
  type Tool,
  type ToolInput,
  useTools,
} from './tools-store.ts';

const JsonEditor = lazy(() => import('../ui/JsonEditor.tsx'));
const MOST_FIELDS = 300;
const VIEWS: { id: InputView; label: string }[] = [
  { id: 'form', label: 'Form' },
  { id: 'json', label: 'JSON' },
  { id: 'schema', label: 'Schema' },
];

function Form({ tool, input: { values, refused } }: { tool: Tool; input: ToolInput }): ReactNode {
  const fields = shownFields(tool.fields, values);
  const faults = refused ? formToJson(tool.fields, values).faults : undefined;
  const change = (name: string, value: FieldValue | undefined): void => {
    const next = new Map(values);
    if (value) next.set(name, value);
    else next.delete(name);
    editInput(tool, { values: next });
  };
  return (
    <div className="scrolls stack tool-form">
      {tool.description && (
        <p className="dim wrapped">
          <SafeText text={clip(tool.description, 10_000)} />
        </p>
      )}
      {fields.slice(0, MOST_FIELDS).map((field) => (
        <ArgumentField
          key={field.name}
          field={field}
          value={values.get(field.name)}
          fault={faults?.get(field.name)}
          onChange={(value) => change(field.name, value)}
          onRun={() => void runSelected(tool.serverId)}
        />
      ))}
      {fields.length === 0 && <p className="dim">The schema names no arguments. Any can still be sent as JSON.</p>}
      {fields.length > MOST_FIELDS && (
        <p className="warning">Only the first {MOST_FIELDS} arguments are shown. Set the others as JSON.</p>
      )}
    </div>
  );
}

function TextView({ tool, input: { view, json = '', refused } }: { tool: Tool; input: ToolInput }): ReactNode {
  const problem = view === 'json' && refused ? jsonObjectProblem(json) : undefined;
  return (
    <div className="column grow tool-editor">
      <Suspense>
        {view === 'json' ? (
          <JsonEditor
            key="json"
            label="Arguments as JSON"
            initialText={json}
            onChange={(text) => editInput(tool, { json: text })}
          />
        ) : (
          <JsonEditor key={tool.definition} label="Tool definition" initialText={indentJson(tool.definition)} />
        )}
      </Suspense>
      {problem && (
        <p className="error" role="alert">
          The input {problem}.
        </p>
      )}
    </div>
  );
}

export const InputPane = memo(function InputPane({ tool, connected }: { tool: Tool; connected: boolean }): ReactNode {
  const key = keyOf(tool);
  const input = useTools((tools) => inputOf(tools, tool));
  const running = useTools(({ runs }) => runs[key] !== undefined && !runs[key].outcome);
  return (
    <Pane name="Input">
      <div className="toolbar">
        <h2 className="mono clipped grow tool-name">
          <SafeText text={clip(tool.name, 200)} />
        </h2>
        <Segmented
          label="Input view"
          choices={VIEWS}
          chosen={[input.view]}
          onChoose={(view) => switchView(tool, view)}
        />
        <FillButton pane="Input" />
      </div>
      {input.view === 'form' ? (
        <Form key={key} tool={tool} input={input} />
      ) : (
        <TextView key={key} tool={tool} input={input} />
      )}
      <div className="toolbar">
        <button
          type="button"
          className="primary"
          aria-label="Run"
          disabled={!connected || running}
          onClick={() => void runSelected(tool.serverId)}
        >
          Run <kbd>{MODIFIER} ↵</kbd>
        </button>
        {running && (
          <button type="button" onClick={() => cancelSelected(tool.serverId)}>
            Cancel
          </button>
        )}
        {!connected && <span className="dim clipped">Connect to run it.</span>}
      </div>
    </Pane>
  );
});
