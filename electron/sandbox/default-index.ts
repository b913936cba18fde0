// Asks a package manager where it fetches from when nothing is configured.
import { devNull } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import type { Machine } from '../environment/machine.ts';
import { runProgram } from '../process/system-programs.ts';
import { findProgram } from './tools.ts';

const NPM_ANSWER = /^(https?:\/\/\S+)$/m;
const UV_ANSWER = /--default-index <[^]*?<(https?:\/\/[^\s>]+)>/;
const QUESTIONS = {
  npm: [
    { program: 'npm', args: ['config', 'get', 'registry', '--global', `--cache=${devNull}`], answer: NPM_ANSWER },
    { program: 'pnpm', args: ['config', 'get', 'registry'], answer: NPM_ANSWER },
  ],
  uv: [{ program: 'uv', args: ['tool', 'run', '--help'], answer: UV_ANSWER }],
};
/** The question must not make the program connect. */
const OFFLINE = { npm_config_update_notifier: 'false', COREPACK_ENABLE_NETWORK: '0' };

/** By the program that was asked, since many audits may start at once. */
const replies = new Map<string, Promise<string>>();

/**
 * This runs outside the sandbox. So it is the user's own copy, with the user's own variables and in no project's
 * folder: the server's command, its environment and its `.npmrc` may all come from whoever is being audited.
 */
export async function defaultIndex(kind: keyof typeof QUESTIONS, machine: Machine): Promise<string | undefined> {
  const PATH = (machine.variables.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes('node_modules'))
    .join(delimiter);
  for (const { program, args, answer } of QUESTIONS[kind]) {
    const file = findProgram(program, PATH, machine);
    if (!file) continue;
    const reply =
      replies.get(file) ?? runProgram(file, args, { cwd: '/', env: { ...machine.variables, ...OFFLINE, PATH } });
    replies.set(file, reply);
    const address = answer.exec(await reply)?.[1];
    if (address) return address;
    replies.delete(file);
  }
  return undefined;
}
