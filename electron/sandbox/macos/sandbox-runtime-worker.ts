// Starts a server under sandbox-runtime. The library keeps one policy for a whole process, so each server has its own.
// Usage: sandbox-runtime-worker SETTINGS SCRIPT COMMAND [ARGUMENT]...
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { SandboxManager, SandboxRuntimeConfigSchema } from '@anthropic-ai/sandbox-runtime';
import { joinCommandLine } from '../../../shared/command-line.ts';
import { messageOf } from '../../../shared/failure.ts';

async function main([settings = '', ...command]: string[]): Promise<number> {
  await SandboxManager.initialize(SandboxRuntimeConfigSchema.parse(JSON.parse(readFileSync(settings, 'utf8'))));
  const wrapped = await SandboxManager.wrapWithSandbox(`exec /bin/sh ${joinCommandLine(command)}`);
  const child = spawn('/bin/sh', ['-c', wrapped], { stdio: 'inherit', env: { PATH: process.env.PATH } });
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  await SandboxManager.reset();
  return code ?? 128 + constants.signals[signal];
}

main(process.argv.slice(2)).then(
  (code) => process.exit(code),
  (error: unknown) => {
    process.stderr.write(`The sandbox could not be set up: ${messageOf(error)}\n`);
    process.exit(1);
  },
);
