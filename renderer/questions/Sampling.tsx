import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { clip } from '../../shared/format.ts';
import { compactJson, indentJson, JsonNode, jsonObjectProblem } from '../../shared/json.ts';
import { sampledText } from '../../shared/questions.ts';
import { ask } from '../bridge.ts';
import { ContentView } from '../content/ContentView.tsx';
import { type Draft, readForm } from '../forms/draft.ts';
import { SchemaForm } from '../forms/SchemaForm.tsx';
import { Segmented } from '../ui/choices.tsx';
import { useAction, useLoaded } from '../ui/hooks.ts';
import { hasModifier, MODIFIER } from '../ui/keys.ts';
import { ProblemView } from '../ui/notices.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { type AnswerProps, Buttons } from './parts.tsx';
import { useKept } from './questions-store.ts';

const JsonEditor = onDemand(() => import('../ui/JsonEditor.tsx'));
const SETTINGS = ['maxTokens', 'temperature', 'stopSequences', 'includeContext', 'modelPreferences', 'toolChoice'];

interface Reply {
  view: 'text' | 'tool' | 'json';
  text: string;
  tool: number;
  draft?: Draft;
  json: string;
  /** The model that drafted it. */
  model?: string;
}

const schemaOf = (tool: JsonNode | undefined): string => tool?.get('inputSchema')?.raw ?? '{}';

function resultOf({ view, text, tool, draft, json, model }: Reply, tools: JsonNode[], id: number): string {
  if (view !== 'tool') return view === 'json' ? json : sampledText(text, model);
  const name = tools[tool]?.get('name')?.raw ?? '""';
  const use = `{"type":"tool_use","id":"call_${id}","name":${name},"input":${readForm(schemaOf(tools[tool]), draft).json}}`;
  return `{"role":"assistant","content":[${use}],"model":"manual","stopReason":"toolUse"}`;
}

/** A draft that is more than finished text is shown as JSON. */
function draftedReply(json: string): Partial<Reply> {
  const result = JsonNode.of(json);
  const text = result.get('stopReason')?.string === 'endTurn' ? result.get('content', 'text')?.string : undefined;
  return text === undefined
    ? { view: 'json', json: indentJson(json) }
    : { view: 'text', text, model: result.get('model')?.string };
}

/** Shown once a model is chosen. It never writes over what the user has typed. */
function DraftButton({
  about,
  hasText,
  onDraft,
}: Pick<AnswerProps, 'about'> & { hasText: boolean; onDraft: (json: string) => void }): ReactNode {
  const model = useLoaded('', () => ask('getChat', undefined)).value?.model;
  const drafting = useAction<string>();
  const take = useEffectEvent((json: string) => !hasText && onDraft(json));
  useEffect(() => {
    if (drafting.value) take(drafting.value);
  }, [drafting.value]);
  if (!model) return null;
  return (
    <>
      <div className="row">
        <button
          type="button"
          disabled={drafting.running || hasText}
          onClick={() => drafting.follow(ask('draftSample', about))}
        >
          {drafting.running ? 'Drafting…' : 'Draft with the model'}
        </button>
        <span className="dim small wrapped">
          <SafeText
            text={hasText ? 'Empty the reply to get a draft.' : `Sends this request, masked, to ${model.url}.`}
          />
        </span>
      </div>
      {drafting.problem && <ProblemView problem={drafting.problem} />}
    </>
  );
}

function Request({ question: { source }, params }: AnswerProps): ReactNode {
  const system = params.get('systemPrompt')?.string;
  return (
    <div className="stack question-text" role="group" aria-label="The request" tabIndex={0}>
      <div className="row wraps tool-hints">
        {SETTINGS.map(
          (name) =>
            params.get(name) && (
              <span key={name} className="chip clipped">
                <SafeText text={clip(`${name} ${compactJson(params.get(name)?.raw ?? '')}`, 200)} />
              </span>
            ),
        )}
      </div>
      {system && (
        <figure>
          <figcaption className="dim small">system</figcaption>
          <p className="wrapped">
            <SafeText text={clip(system, 20_000)} />
          </p>
        </figure>
      )}
      {source ? (
        <ContentView {...source} />
      ) : (
        <pre>
          <SafeText text={clip(indentJson(params.get('messages')?.raw ?? '[]'), 20_000)} />
        </pre>
      )}
    </div>
  );
}

export function SamplingAnswer(props: AnswerProps): ReactNode {
  const { about, params } = props;
  const tools = params.get('tools')?.items ?? [];
  const wording = `${about.serverId} ${params.get('messages')?.raw} ${params.get('tools')?.raw}`;
  const [reply, setReply] = useKept<Reply>(about.id, () => ({ view: 'text', text: '', tool: 0, json: '' }), wording);
  const [refused, setRefused] = useState(false);
  const edit = (change: Partial<Reply>): void => setReply({ ...reply, ...change });
  const json = resultOf(reply, tools, about.id);
  const problem = jsonObjectProblem(json);
  const send = (): void => (problem ? setRefused(true) : props.onAccept(json));
  const views = [
    { id: 'text' as const, label: 'Text' },
    ...(tools.length > 0 ? [{ id: 'tool' as const, label: 'Tool call' }] : []),
    { id: 'json' as const, label: 'JSON' },
  ];
  return (
    <>
      <div className="stack question-body" onKeyDown={(event) => event.key === 'Enter' && hasModifier(event) && send()}>
        <Request {...props} />
        <div className="row">
          <h2 className="grow">Your reply, as the model</h2>
          <Segmented
            label="Kind of reply"
            choices={views}
            chosen={[reply.view]}
            onChoose={(view) => edit({ view, json: reply.view === 'json' ? reply.json : indentJson(json) })}
          />
        </div>
        {reply.view === 'text' && (
          <textarea
            aria-label="Reply"
            className="sampled"
            value={reply.text}
            onChange={({ target }) => edit({ text: target.value })}
          />
        )}
        {reply.view === 'text' && (
          <DraftButton about={about} hasText={reply.text !== ''} onDraft={(drafted) => edit(draftedReply(drafted))} />
        )}
        {reply.view === 'tool' && (
          <>
            <select
              aria-label="Tool"
              value={reply.tool}
              onChange={({ target }) => edit({ tool: Number(target.value), draft: undefined })}
            >
              {tools.map((tool, index) => (
                <option key={index} value={index}>
                  {clip(tool.get('name')?.string ?? '', 200)}
                </option>
              ))}
            </select>
            <SchemaForm
              schema={schemaOf(tools[reply.tool])}
              draft={reply.draft}
              onChange={(draft) => edit({ draft })}
              showFaults
            />
          </>
        )}
        {reply.view === 'json' && (
          <div className="column sampled-json">
            <JsonEditor label="Result as JSON" initialText={reply.json} onChange={(text) => edit({ json: text })} />
          </div>
        )}
        {refused && problem && (
          <p className="error" role="alert">
            The reply {problem}.
          </p>
        )}
      </div>
      <Buttons {...props}>
        <button type="button" className="primary" data-keys={`${MODIFIER} ↵`} onClick={send}>
          Send
        </button>
      </Buttons>
    </>
  );
}
