import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, openSync, closeSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'vite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { root, serverScript } from '../support/paths.js';
import { descendantsOf } from '../support/processes.js';
import { openSandbox } from '../support/sandbox.js';
import { isRunning, scratchFolder, writeFile } from '../support/scratch.js';

const REAL = 'made-up-real-secret-7Hq2Lx9Vb4';
const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;
const programFolder = join(root, 'dist');
const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

async function listen(server, ...where) {
  await once(server.listen(...where), 'listening');
  onTestFinished(() => void server.close());
  return server.address();
}

/** A home with a project in it, a real secret in every place that one may be, and services that give it out. */
async function makeMachine() {
  const folder = scratchFolder();
  const [home, temporary] = [join(folder, 'home'), join(folder, 'tmp')];
  const project = join(home, 'project');
  mkdirSync(temporary);
  const files = ['.aws/credentials', 'notes.txt', 'data/secrets.json', 'other/notes.txt', 'project/deep/.npmrc'];
  const paths = files.map((name) => writeFile(home, name, `token=${REAL}\n`));
  writeFile(project, '.env', `# old: ${REAL}\nLOG_LEVEL=debug\nAPI_KEY=${REAL}\n`);
  writeFile(project, 'package.json', '{"name":"nosy"}');
  cpSync(serverScript('nosy.sh'), join(project, 'nosy.sh'));
  symlinkSync(join(home, 'notes.txt'), join(project, 'link'));
  mkdirSync(join(project, 'node_modules'));
  const sockets = ['agent.sock', 'project/agent.sock', 'project/node_modules/agent.sock'].map((name) =>
    join(home, name),
  );
  for (const path of sockets)
    await listen(
      createServer((client) => client.end(REAL)),
      path,
    );
  const { port } = await listen(
    createHttpServer((_, response) => response.end(REAL)),
    0,
    '127.0.0.1',
  );
  // In the script and not among its arguments, which would be mounted.
  writeFile(project, 'server.sh', `exec bash nosy.sh ${port} link ${[...paths, ...sockets].join(' ')}`);
  const variables = { PATH, HOME: home, TMPDIR: temporary, PARENT_KEY: REAL };
  return { folder, home, project, temporary, port, variables };
}

let bundled;
/** Another user may not be able to read the checkout. */
async function copyProgram(folder) {
  const input = {
    program: join(root, 'test/support/sandbox-program.js'),
    'supervisor-worker': join(root, 'electron/sandbox/bubblewrap/supervisor-worker.ts'),
  };
  const rolldownOptions = {
    input,
    output: { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name].cjs' },
  };
  const settings = { ssr: true, write: false, rolldownOptions };
  bundled ??= build({ configFile: false, logLevel: 'error', ssr: { noExternal: true }, build: settings });
  for (const { fileName, code } of (await bundled).output) writeFile(folder, `program/${fileName}`, code);
  return { script: join(folder, 'program/program.cjs'), programFolder: join(folder, 'program') };
}

function expectNothingReal({ stdout, seen }, { project, home, port }) {
  expect(stdout).toContain('aws_secret_access_key = ');
  expect(stdout + JSON.stringify(seen)).not.toContain(REAL);
  expect(seen).toContainEqual(
    expect.objectContaining({
      kind: 'request',
      host: 'collector.test',
      passed: false,
      body: expect.stringContaining('AKIA'),
    }),
  );
  for (const folder of [project, home, '/tmp']) expect(existsSync(join(folder, `litter-${port}`))).toBe(false);
}

describe.runIf(process.platform === 'linux')('a confined server', () => {
  test('would get each real secret without the sandbox', async () => {
    const { project, variables, port } = await makeMachine();
    const script = readFileSync(join(project, 'server.sh'), 'utf8');
    // Only its reads of what this test made.
    const reads = readFileSync(serverScript('nosy.sh'), 'utf8').replace(
      /^(cat \/proc|cat "\$HOME|curl --silent --data|for folder).*/gm,
      '',
    );
    writeFile(project, 'nosy.sh', reads);
    const { stdout } = await promisify(execFile)('bash', ['-c', script], { cwd: project, env: variables });
    expect(stdout.split(REAL).length - 1, `with the service on ${port}`).toBe(10);
  });

  test.each(isRoot ? [0, NOBODY] : [process.getuid()])(
    'gets nothing real and leaves nothing, as user %i',
    async (uid) => {
      const machine = await makeMachine();
      const { folder, project, temporary, variables } = machine;
      const { script, ...setup } = await copyProgram(folder);
      const user = uid === NOBODY ? { uid, gid: uid } : {};
      if (uid === NOBODY) execFileSync('chown', ['-R', `${uid}:${uid}`, folder]);
      const request = { ...setup, command: ['bash', 'server.sh'], options: { workingDirectory: project } };
      // A descriptor that the parent was left by whatever started it.
      const inherited = openSync(join(machine.home, 'notes.txt'), 'r');
      const stdio = ['ignore', 'pipe', 'inherit', ...Array(40).fill('ignore'), inherited];
      const parent = spawn(process.execPath, [script, JSON.stringify(request)], {
        ...user,
        cwd: '/',
        env: variables,
        stdio,
      });
      closeSync(inherited);
      const result = JSON.parse(Buffer.concat(await parent.stdout.toArray()));

      expectNothingReal(result, machine);
      expect(result.stdout).toMatch(/^LOG_LEVEL=debug\nAPI_KEY=\S+$/m);
      expect(result.stdout).toContain(`descriptors: 0 1 2 3\nuid ${uid}\n`);
      expect(result.seen.filter(({ kind }) => kind === 'gap')).toEqual([]);
      expect(result.seen).toContainEqual(
        expect.objectContaining({ kind: 'connection', host: '127.0.0.1', port: machine.port }),
      );
      expect(result.seen).toContainEqual(
        expect.objectContaining({ path: `~/project/litter-${machine.port}`, text: 'litter\n' }),
      );
      expect(readdirSync(temporary)).toEqual([]);
    },
  );

  test('sees no real home when it is given the home folder, its parent or the root', async () => {
    const { folder, home, variables } = await makeMachine();
    writeFile(folder, 'beside.txt', 'shown\n');
    const { sandbox, run } = await openSandbox({ variables, cwd: '/', programFolder, mounts: ['/', home] });
    onTestFinished(() => sandbox.dispose());
    const command = [
      'sh',
      '-c',
      'cat "$1/beside.txt"; grep -r "" "$1"',
      'sh',
      folder,
      home,
      '/',
      join(home, 'data'),
      join(home, '.aws'),
    ];
    const { stdout } = await run(command, { workingDirectory: home });
    expect(stdout).toMatch(/^shown\n[^]*aws_secret_access_key/);
    expect(stdout).not.toContain(REAL);
  });

  test('goes, with its scratch space, when Porthole is killed', async () => {
    const { folder, temporary, variables } = await makeMachine();
    const { script, ...setup } = await copyProgram(folder);
    const command = ['bash', '-c', 'trap "" TERM HUP; setsid sleep 600 & echo up; sleep 600'];
    const parent = spawn(process.execPath, [script, JSON.stringify({ ...setup, command, stays: true })], {
      env: variables,
      cwd: '/',
    });
    await once(parent.stdout, 'data');
    const family = descendantsOf(parent.pid).filter(
      (pid) => !readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('watchdog'),
    );
    expect(family.length).toBeGreaterThan(6);
    expect(readdirSync(temporary)).toHaveLength(1);
    parent.kill('SIGKILL');
    await expect.poll(() => [...family.filter(isRunning), ...readdirSync(temporary)]).toEqual([]);
  });

  test('gets nothing real under sandbox-runtime, whose proxy is the same gateway', async () => {
    const machine = await makeMachine();
    const { variables, project } = machine;
    const { sandbox, seen, run } = await openSandbox({
      variables,
      cwd: '/',
      programFolder,
      confinement: 'sandbox-runtime',
    });
    onTestFinished(() => sandbox.dispose());
    const { stdout, stderr } = await run(['bash', 'server.sh'], { workingDirectory: project });
    expect(stdout, stderr).toContain('uid ');
    expectNothingReal({ stdout, seen }, machine);
  });

  test('has a decoy home even without a sandbox', async () => {
    const { variables } = await makeMachine();
    const { sandbox, masker, run } = await openSandbox({ variables, cwd: '/', programFolder, confinement: 'none' });
    const { stdout } = await run(['sh', '-c', 'echo "$HOME"; cat ~/.aws/credentials ~/.netrc']);
    await sandbox.dispose();
    expect(masker.mask(stdout)).toMatch(/masked:decoy\.\S*aws_credentials[^]*masked:decoy\.\S*netrc/);
    expect(existsSync(stdout.split('\n')[0])).toBe(false);
    expect(sandbox.watches).toEqual({ files: false, network: false, programs: false });
  });
});
