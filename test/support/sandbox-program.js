// Stands for Porthole in tests that run it as another user or kill it. Its one argument is JSON.
import { openSandbox } from './sandbox.js';

async function main({ command, options, stays, ...setup }) {
  const { sandbox, seen, start, run } = await openSandbox({ ...setup, variables: process.env, cwd: process.cwd() });
  if (stays) return (await start(command, options)).child.stdout.pipe(process.stdout);
  const result = await run(command, options);
  await sandbox.dispose();
  console.log(JSON.stringify({ ...result, seen }));
}

void main(JSON.parse(process.argv[2]));
