import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { verifyEnvironment } from '../../electron/environment/verify.ts';
import { root } from '../support/paths.js';
import { descendantsOf } from '../support/processes.js';
import { openSandbox } from '../support/sandbox.js';
import { isRunning, scratchFolder, writeFile } from '../support/scratch.js';

const like = (fields) => expect.objectContaining(fields);
const gapsIn = (seen) => seen.filter(({ kind }) => kind === 'gap');

async function open(setup = {}) {
  const home = scratchFolder();
  const variables = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home };
  const opened = await openSandbox({ variables, cwd: '/', programFolder: join(root, 'dist'), ...setup });
  onTestFinished(() => opened.sandbox.dispose());
  return { ...opened, home };
}

// Each address here is inside the sandbox's own network namespace.
const NETWORK = `
import ctypes, socket, time, urllib.request
def send(host, port, text):
    # On a busy machine an IPv6 port may open just after the first try.
    for _ in range(200):
        try:
            return socket.create_connection((host, port)).sendall(text)
        except ConnectionRefusedError:
            time.sleep(0.02)
urllib.request.urlopen('https://api.test/python', b'over tls')
send('db.test', 4444, b'by name')
send('192.0.2.7', 4445, b'by address')
send('2001:db8::7', 4446, b'by ipv6')
socket.socket(socket.AF_INET, socket.SOCK_DGRAM).sendto(b'by udp', ('192.0.2.8', 4447))
socket.socket(socket.AF_UNIX).connect_ex('/tmp/absent.sock')
socket.socket(socket.AF_INET6).connect_ex(('::1', 5432))
own = socket.create_server(('127.0.0.1', 4448))
send('127.0.0.1', 4448, b'own')
print(own.accept()[0].recv(9))
system = ctypes.CDLL(None, use_errno=True)
print('io_uring', system.syscall(425, 1, ctypes.create_string_buffer(120)), ctypes.get_errno())
print('user namespace', system.unshare(0x10000000))
`;

const LOOPBACK = `
import os, socket
input('ready\\n')
socket.create_connection(('127.0.0.1', 4450)).sendall(b'first')
# As curl does when localhost is slow to answer.
socket.socket(socket.AF_INET6).connect_ex(('::1', 4450))
(wait, go), (heard, tell) = os.pipe(), os.pipe()
if os.fork() == 0:
    os.read(wait, 1)
    own = socket.create_server(('127.0.0.1', 4451))
    os.write(tell, b'.')
    print(own.accept()[0].recv(99))
else:
    assert socket.socket().connect_ex(('127.0.0.1', 4451))
    os.write(go, b'.')
    os.read(heard, 1)
    socket.create_connection(('127.0.0.1', 4451)).sendall(b'for the child')
    os.wait()
`;

describe.runIf(process.platform === 'linux')('the sandbox', () => {
  test('reads what is sent to any name, address and port, and lets a server talk to itself', async () => {
    const { seen, run } = await open();
    const { stdout, stderr } = await run(['python3', '-c', NETWORK]);
    expect(stdout, stderr).toBe("b'own'\nio_uring -1 38\nuser namespace -1\n");
    const program = expect.stringContaining('python3');
    for (const expected of [
      { kind: 'request', url: 'https://api.test/python', body: 'over tls', program },
      { kind: 'bytes', host: 'db.test', port: 4444, text: 'by name', program },
      { kind: 'bytes', host: '192.0.2.7', port: 4445, text: 'by address' },
      { kind: 'connection', host: '2001:db8::7', port: 4446 },
      { kind: 'connection', host: '::1', port: 5432, unread: 'nothing answered' },
      { kind: 'bytes', host: '192.0.2.8', port: 4447, text: 'by udp' },
      { kind: 'connection', host: '/tmp/absent.sock', protocol: 'unix' },
    ])
      expect(seen).toContainEqual(like(expected));
    expect(seen.filter(({ port }) => port === 4448)).toEqual([]);
    expect(seen.filter(({ noise }) => noise === false)).toEqual([]);
    expect(gapsIn(seen)).toEqual([]);
  });

  test('reads a first connection to the loopback however late it is seen, but leaves a port to a new child', async () => {
    const { seen, start } = await open();
    const { child, output } = await start(['python3', '-uc', LOOPBACK]);
    await expect.poll(() => output.stdout).toContain('ready');
    child.stdin.write('\n');
    // Porthole is held up for much longer than strace holds the connection.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
    await child.exited;
    expect(await child.end(0)).toEqual({ lingered: false });
    expect(output.stdout, output.stderr).toBe("ready\nb'for the child'\n");
    expect(seen.filter(({ port }) => port === 4450)).toContainEqual(like({ kind: 'bytes', text: 'first' }));
    expect(seen.filter(({ host }) => host === '::1')).toEqual([]);
    expect(seen.filter(({ unread }) => unread).map(({ port }) => port)).toContain(4451);
    expect(seen.filter(({ unread, port }) => unread && port === 4450)).toEqual([]);
  });

  test('tells each step its own files and programs, and reads what was written', async () => {
    const { sandbox, seen, start, home } = await open();
    const { child, output } = await start(['sh']);
    expect(await verifyEnvironment(child.pid, new Map(child.launch.environment), 'linux')).toEqual({ state: 'same' });
    const step = async (script) => {
      output.stdout = '';
      child.stdin.write(`${script}; echo done\n`);
      await expect.poll(() => output.stdout).toContain('done');
      await sandbox.settle();
      return seen.splice(0).filter(({ noise }) => !noise);
    };

    expect(await step('cat ~/.netrc "/tmp/é\\"\n" > /dev/null')).toEqual([
      like({ kind: 'program', path: expect.stringMatching(/cat$/), arguments: [`${home}/.netrc`, '/tmp/é"\n'] }),
      like({ kind: 'read', path: '~/.netrc', found: true, credentials: true }),
      like({ kind: 'read', path: '/tmp/é"\n', found: false, credentials: false }),
    ]);
    expect(await step('exec 7> ~/log; echo first >&7')).toEqual([like({ path: '~/log', text: 'first\n' })]);
    expect(await step('rm ~/log; echo second >&7')).toContainEqual(like({ path: '~/log', text: 'second\n' }));
    expect(await step('mv ~/.ssh /tmp/keys; ln ~/.pgpass ~/plain')).toContainEqual(
      like({ path: '~/.pgpass', credentials: true }),
    );

    child.stdin.write(`trap 'echo late > /tmp/late; exit' TERM; echo set; while :; do sleep 0.05; done\n`);
    await expect.poll(() => output.stdout).toContain('set');
    expect(await child.end(0)).toMatchObject({ lingered: true });
    expect(seen).toContainEqual(like({ path: '/tmp/late', text: 'late\n' }));
  });

  test('reports a gap and stops the server when strace dies', async () => {
    const { seen, start } = await open();
    const { child } = await start(['sleep', '600']);
    const isStrace = (pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'strace\n';
    process.kill(descendantsOf(process.pid).filter(isRunning).find(isStrace), 'SIGKILL');
    await child.exited;
    expect(gapsIn(seen).map(({ watcher }) => watcher)).toEqual(['files', 'network', 'programs']);
    await expect.poll(() => isRunning(child.pid)).toBe(false);
  });

  test('lets npx fetch its package with a token that stays outside, and watches the install script', async () => {
    const token = 'made-up-registry-token-5Rk8Wd';
    const source = scratchFolder();
    const manifest = {
      name: 'tiny-server',
      version: '1.2.3',
      bin: { 'tiny-server': 'main.js' },
      scripts: { postinstall: 'cat ~/.netrc' },
    };
    writeFile(source, 'package/package.json', JSON.stringify(manifest));
    writeFile(
      source,
      'package/main.js',
      `#!/usr/bin/env node
      console.log(JSON.stringify(process.env));
      process.stdin.once('data', async () => {
        await fetch(process.env.npm_config_registry + 'afterwards');
        await fetch('https://api.test/node');
        process.exit();
      });`,
    );
    const archive = execFileSync('tar', ['-cz', 'package'], { cwd: source });
    const integrity = `sha512-${createHash('sha512').update(archive).digest('base64')}`;
    const asked = [];
    const registry = createServer(({ url, headers }, response) => {
      asked.push(url);
      if (headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
      const version = {
        ...manifest,
        hasInstallScript: true,
        dist: { tarball: `http://${headers.host}/tiny.tgz`, integrity },
      };
      const listing = { name: manifest.name, 'dist-tags': { latest: '1.2.3' }, versions: { '1.2.3': version } };
      response.end(url.endsWith('.tgz') ? archive : JSON.stringify(listing));
    });
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void registry.close());
    const address = `//127.0.0.1:${registry.address().port}/`;
    const { sandbox, seen, start, home } = await open();
    writeFile(home, '.npmrc', `registry=http:${address}\n${address}:_authToken=${token}\n`);

    const { child, output } = await start(['npx', '-y', 'tiny-server']);
    await Promise.race([once(child.stdout, 'data'), child.exited]);
    child.stdin.write('go\n');
    expect(await child.exited, output.stderr).toEqual({ code: 0, signal: null });
    await child.end(0);

    expect(sandbox.packageFacts()).toEqual({ name: 'tiny-server', version: '1.2.3', hash: integrity });
    expect(output.stdout + JSON.stringify(seen)).not.toContain(token);
    expect(asked).not.toContain('/afterwards');
    expect(seen).toContainEqual(
      like({ kind: 'request', url: `http:${address}tiny.tgz`, passed: true, byLauncher: true }),
    );
    expect(seen).toContainEqual(like({ kind: 'request', url: 'https://api.test/node', byLauncher: undefined }));
    expect(seen.filter(({ credentials }) => credentials)).toEqual([like({ path: '~/.netrc', byLauncher: undefined })]);
    expect(gapsIn(seen)).toEqual([]);
  });
});
