// A conversation between the user, a model and the tools of connected servers. docs/chat.md describes it.
import type { Problem } from './failure.ts';
import type { CallOutcome } from './servers.ts';

export const PROVIDERS = {
  ollama: { label: 'Ollama', url: 'http://127.0.0.1:11434/v1' },
  'lm-studio': { label: 'LM Studio', url: 'http://127.0.0.1:1234/v1' },
  'llama.cpp': { label: 'llama.cpp', url: 'http://127.0.0.1:8080/v1' },
  'chat-completions': { label: 'Another chat-completions API', url: '' },
  anthropic: { label: 'Anthropic', url: 'https://api.anthropic.com/v1' },
} as const;
export type Provider = keyof typeof PROVIDERS;
export const PROVIDER_NAMES = Object.keys(PROVIDERS) as [Provider, ...Provider[]];

export const KEY_REFERENCE = /^\$\{env:(\w+)\}$/;

export interface ModelSettings {
  name: string;
  provider: Provider;
  /** The base of the API. */
  url: string;
}

/** A model as a script or the command line names it. `key` is a reference. */
export interface NamedModel extends ModelSettings {
  key?: string;
}

/** Each is absent where the provider did not report it. */
export interface Tokens {
  input?: number;
  output?: number;
}

export interface ReplyItem {
  kind: 'reply';
  text: string;
  done: boolean;
  /** The number under which its request is kept, once that has been sent. */
  request?: number;
  tokens?: Tokens;
  problem?: Problem;
}

export interface CallItem {
  kind: 'call';
  serverId: string;
  server: string;
  tool: string;
  /** JSON with the model's own digits, unless the model wrote something else. */
  toolArguments: string;
  hasView: boolean;
  status: 'waiting' | 'running' | 'done' | 'tool error' | 'failed' | 'refused' | 'not made' | 'stopped';
  outcome?: CallOutcome;
  /** What the user answered to the server's questions, each as the JSON that a script's step lists. */
  answers?: string[];
  problem?: Problem;
}

/** Masked. */
export type ChatItem = { kind: 'user'; text: string } | ReplyItem | CallItem;

/** What the App of the call at `item` wants the model to know, masked for its server. */
export interface AppContext {
  item: number;
  text: string;
}

export interface SentRequest {
  url: string;
  body: string;
  /** It holds a secret that became known only after it was sent. The model got that in clear. */
  maskedSince?: boolean;
}

export const MASKED_SINCE =
  'This request held a secret that was not known yet. It is masked here, but the model got it in clear.';

export interface ChatState {
  /** Changes with each new chat. */
  id: number;
  model?: ModelSettings;
  /** By origin: a reference, or where the typed key is kept. */
  keys: Partial<Record<string, string>>;
  items: ChatItem[];
  busy: boolean;
  /** The ids of the servers that any message has offered. */
  offered: string[];
  allowed: { serverId: string; server: string; tool: string }[];
}

export function describeTokens(all: (Tokens | undefined)[]): string {
  const known = all.filter((tokens) => tokens?.input !== undefined);
  if (known.length === 0) return 'tokens not reported';
  const sum = (side: keyof Tokens): string =>
    known.reduce((total, tokens) => total + (tokens?.[side] ?? 0), 0).toLocaleString('en-US');
  return `${known.length < all.length ? 'at least ' : ''}${sum('input')} tokens in, ${sum('output')} out`;
}
