import { type ReactNode, useMemo, useState } from 'react';
import type { Completions, SubscriptionState } from '../../shared/catalog.ts';
import { clip } from '../../shared/format.ts';
import { indentJson, JsonNode } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { isRunning } from '../content/run.ts';
import { RunButtons } from '../content/RunButtons.tsx';
import { SaveCallButton } from '../scripts/SaveCall.tsx';
import { Segmented } from '../ui/choices.tsx';
import { ProblemView } from '../ui/notices.tsx';
import { FillButton, Pane } from '../ui/panes.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, refreshState } from '../workbench/app-store.ts';
import { takesCalls } from '../workbench/connecting.ts';
import { cancelRequest, editValue, inputOf, keyOf, missingIn, send, useCatalog, valuesOf } from './catalog-store.ts';
import {
  addressOf,
  factsOf,
  fieldsOfItem,
  filledIn,
  type Item,
  paramsOf,
  shownUriOf,
  tabOf,
  TABS,
  uriOf,
  type Values,
} from './items.ts';
import { SuggestingField } from './SuggestingField.tsx';

const JsonEditor = onDemand(() => import('../ui/JsonEditor.tsx'));
const VIEWS = [
  { id: 'form', label: 'Form' },
  { id: 'definition', label: 'Definition' },
];

interface Props {
  server: ServerState;
  item: Item;
}

/** A subscription's state has its URI masked, and only the main process knows how. */
const maskedUris = new Map<string, string>();
const typedKeyOf = (item: Item, values: Values): string => `${item.serverId} ${uriOf(item, values)}`;

export function subscriptionOf(
  { subscriptions }: ServerState,
  item: Item,
  values: Values,
): SubscriptionState | undefined {
  if (tabOf(item) !== 'resources' || subscriptions.length === 0) return undefined;
  const wanted = maskedUris.get(typedKeyOf(item, values)) ?? uriOf(item, values);
  return subscriptions.find(({ uri }) => uri === wanted);
}

export async function toggleSubscription(server: ServerState, item: Item): Promise<void> {
  const values = valuesOf(item);
  if (!values) return;
  const { status = 'ended' } = subscriptionOf(server, item, values) ?? {};
  const masked = await act('watchResource', {
    serverId: item.serverId,
    ...addressOf(item, values),
    on: status === 'ended',
  });
  if (masked === undefined) return;
  maskedUris.set(typedKeyOf(item, values), masked);
  await refreshState();
}

function About({ item }: { item: Item }): ReactNode {
  const [description, facts] = useMemo(() => {
    const node = JsonNode.of(item.definition ?? '{}');
    return [(node.get('description') ?? node.get('frontmatter', 'description'))?.string, factsOf(item)] as const;
  }, [item]);
  return (
    <>
      {facts.length > 0 && (
        <div className="row wraps tool-hints">
          {facts.map((fact, index) => (
            <span key={index} className="chip clipped">
              <SafeText text={clip(fact, 100)} />
            </span>
          ))}
        </div>
      )}
      {description && (
        <p className="dim wrapped">
          <SafeText text={clip(description, 10_000)} />
        </p>
      )}
    </>
  );
}

function Form({ server, item }: Props): ReactNode {
  const { serverId, kind, key, definition } = item;
  const { values, refused } = useCatalog((catalog) => inputOf(catalog, item));
  const fields = useMemo(() => fieldsOfItem(item), [item]);
  const problem = subscriptionOf(server, item, values)?.problem;
  const completer = (argument: string): (() => Promise<Completions>) | undefined =>
    kind !== 'resources' &&
    definition !== undefined &&
    server.session &&
    (kind === 'skills' || server.session.completes)
      ? () => ask('complete', { serverId, kind, key, argument, typed: filledIn(item, values) })
      : undefined;
  return (
    <div className="scrolls stack tool-form">
      <About item={item} />
      {fields.map((field) => (
        <SuggestingField
          key={field.name}
          field={field}
          value={values.get(field.name) ?? ''}
          missing={Boolean(refused && field.required && !values.get(field.name))}
          complete={completer(field.name)}
          onChange={(value) => editValue(item, field.name, value)}
          onSubmit={() => void (takesCalls(server) && send(item, valuesOf(item)))}
        />
      ))}
      {kind === 'prompts' && fields.length === 0 && <p className="dim">This prompt takes no arguments.</p>}
      {kind !== 'prompts' && definition !== undefined && (
        <code className="wrapped item-uri">
          <SafeText text={clip(shownUriOf(item, values), 2000)} />
        </code>
      )}
      {problem && <ProblemView problem={problem} />}
    </div>
  );
}

export function ItemPane({ server, item }: Props): ReactNode {
  const { session } = server;
  const { values, refused } = useCatalog((catalog) => inputOf(catalog, item));
  const running = useCatalog(({ runs }) => isRunning(runs[keyOf(item)]));
  const [view, setView] = useState('form');
  const { verb } = TABS[tabOf(item)];
  const { status = 'ended' } = subscriptionOf(server, item, values) ?? {};
  return (
    <Pane name="Input">
      <div className="toolbar">
        <h2 className="mono clipped grow tool-name">
          <SafeText text={clip(item.title, 200)} />
        </h2>
        {item.definition !== undefined && (
          <Segmented label="Input view" choices={VIEWS} chosen={[view]} onChoose={setView} />
        )}
        <FillButton pane="Input" />
      </div>
      {view === 'definition' && item.definition !== undefined ? (
        <div className="column grow tool-editor">
          <JsonEditor key={item.definition} label="Definition" initialText={indentJson(item.definition)} />
        </div>
      ) : (
        <Form key={keyOf(item)} server={server} item={item} />
      )}
      <div className="toolbar wraps">
        <RunButtons
          verb={verb}
          connected={takesCalls(server)}
          running={running}
          onRun={() => send(item, valuesOf(item))}
          onCancel={() => cancelRequest(item)}
          onSendAnyway={refused && missingIn(item, values).length > 0 ? () => send(item, values) : undefined}
        />
        {session?.subscribes && tabOf(item) === 'resources' && (
          <button type="button" onClick={() => void toggleSubscription(server, item)}>
            {status === 'ended' ? 'Subscribe' : 'Unsubscribe'}
          </button>
        )}
        {item.kind !== 'skills' && (
          <SaveCallButton
            serverId={item.serverId}
            method={item.kind === 'prompts' ? 'prompts/get' : 'resources/read'}
            params={() => valuesOf(item) && paramsOf(item, values)}
            variables={addressOf(item, values).variables}
          />
        )}
        {!takesCalls(server) && <span className="dim clipped">Connect to {verb.toLowerCase()} it.</span>}
      </div>
    </Pane>
  );
}
