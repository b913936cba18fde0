import { type ReactNode, useState } from 'react';
import { type ChatState, type ModelSettings, type Provider, PROVIDER_NAMES, PROVIDERS } from '../../shared/chat.ts';
import { ask } from '../bridge.ts';
import { Dialog, FormButtons } from '../ui/Dialog.tsx';
import { useAction } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { closeDialog } from '../workbench/app-store.ts';

const FIRST: ModelSettings = { name: '', provider: 'ollama', url: PROVIDERS.ollama.url };

export function ModelDialog({ chat: { model = FIRST, keys } }: { chat: ChatState }): ReactNode {
  const [settings, setSettings] = useState(model);
  const [key, setKey] = useState<string>();
  const saving = useAction<void>();
  const edit = (change: Partial<ModelSettings>): void => setSettings({ ...settings, ...change });
  const kept = key === undefined ? keys[URL.parse(settings.url)?.origin ?? ''] : undefined;
  return (
    <Dialog title="Choose the model" onClose={closeDialog}>
      <form
        className="stack model-form"
        onSubmit={(event) => {
          event.preventDefault();
          saving.follow(ask('setModel', { ...settings, key }).then(closeDialog));
        }}
      >
        <label>
          Provider
          <select
            value={settings.provider}
            onChange={({ target }) => {
              const provider = target.value as Provider;
              edit({ provider, url: PROVIDERS[provider].url });
            }}
          >
            {PROVIDER_NAMES.map((name) => (
              <option key={name} value={name}>
                {PROVIDERS[name].label}
              </option>
            ))}
          </select>
        </label>
        <label>
          Address
          <input className="mono" value={settings.url} onChange={({ target }) => edit({ url: target.value })} />
        </label>
        <label>
          Model name
          <input className="mono" value={settings.name} onChange={({ target }) => edit({ name: target.value })} />
        </label>
        <label>
          Key
          <input
            className="mono"
            type={key?.startsWith('$') ? 'text' : 'password'}
            placeholder={kept ?? 'none, the key, or ${env:NAME}'}
            value={key ?? ''}
            onChange={({ target }) => setKey(target.value || undefined)}
          />
        </label>
        <p className="dim small">
          A key goes only to the address that it was given for. Saving connects to nothing.{' '}
          {kept && (
            <button type="button" className="link small" onClick={() => setKey('')}>
              Remove the key
            </button>
          )}
        </p>
        {saving.problem && <ProblemView problem={saving.problem} />}
        <FormButtons submit="Save" onCancel={closeDialog} />
      </form>
    </Dialog>
  );
}
