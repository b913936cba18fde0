// Where a model is, and the key that goes there.
import { KEY_REFERENCE, type ModelSettings, type NamedModel, type Provider, PROVIDERS } from '../../shared/chat.ts';
import { Failure } from '../../shared/failure.ts';
import { type Machine, parentVariables } from '../environment/machine.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';

export interface Endpoint extends ModelSettings {
  key?: NamedSecret;
  machine: Machine;
}

export function checkedSettings({ name, provider, url }: ModelSettings): ModelSettings {
  const address = URL.parse(url.trim());
  if (!name.trim()) throw new Failure('input', 'The model needs a name, as its provider lists it.');
  if (!address || !/^https?:$/.test(address.protocol))
    throw new Failure('input', "The model's address is not an http or https URL.", {
      hint: `Give the base of its API, such as ${PROVIDERS.ollama.url}.`,
    });
  if (address.username || address.password || address.search)
    throw new Failure('input', "The model's address may hold no password and no query.", {
      hint: 'Give the key by itself, where it is masked.',
    });
  const base = address.pathname.replace(/\/+$/, '').replace(/\/(chat\/completions|messages)$/, '');
  return { name: name.trim(), provider, url: address.origin + base };
}

/** A provider's usual variable is read only for the provider's own address. */
export function namedModel(given: { name: string; provider?: Provider; url?: string; key?: string }): NamedModel {
  const { name, provider = given.url ? 'chat-completions' : 'ollama', url = PROVIDERS[provider].url } = given;
  const settings = checkedSettings({ name, provider, url });
  const { key = settings.url === PROVIDERS.anthropic.url ? '${env:ANTHROPIC_API_KEY}' : undefined } = given;
  if (key !== undefined && !KEY_REFERENCE.test(key))
    throw new Failure('input', "The model's key has to be a reference, such as '${env:MODEL_KEY}'.");
  return { ...settings, key };
}

export function keySecret(name: string, typed: string): NamedSecret {
  const value = typed.trim();
  if (!/^[!-~]+$/.test(value))
    throw new Failure('input', "The model's key holds a space or a character that no header can carry.");
  return { name, value };
}

export function endpointOf({ key, ...settings }: NamedModel, machine: Machine): Endpoint {
  const name = key && KEY_REFERENCE.exec(key)?.[1];
  if (!name) return { ...settings, machine };
  const value = parentVariables(machine).get(name);
  if (!value)
    throw new Failure('input', `The model's key is to come from ${name}, which is not set.`, {
      hint: 'Set it where Porthole is started.',
    });
  return { ...settings, machine, key: keySecret(name, value) };
}
