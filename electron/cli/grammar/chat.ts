import { type Command, exactly } from './command.ts';
import { toggle, value, values } from './flag.ts';

const commands = ['ask'];

export const CHAT_FLAGS = {
  model: value('NAME', 'the model, as its provider names it', { commands }),
  'model-url': value('URL', "the base of its API (default: the provider's usual address)", { commands }),
  'model-provider': value('NAME', 'ollama (default), lm-studio, llama.cpp, chat-completions or anthropic', {
    commands,
  }),
  'model-key': value('REFERENCE', "where its key is, as '${env:NAME}'", { commands }),
  'allow-tool': values('NAME', 'call this tool without asking', { commands }),
  'show-sent': toggle('print each request to the model on stderr', { commands }),
};

export const CHAT_COMMANDS: Command[] = [
  {
    name: 'ask',
    usage: 'PROMPT --model NAME [--model-url URL] [--yes] TARGET',
    purpose: "Let a model answer with a server's tools.",
    details: 'Each call waits for your approval. Without a terminal, --yes or --allow-tool, none is made.',
    target: true,
    borrows: ['capture', 'json', 'yes'],
    wording: { yes: 'make every call without asking', json: 'print the answer, the calls and the tokens as JSON' },
    operands: exactly(1),
    load: async () => (await import('../ask.ts')).ask,
  },
];
