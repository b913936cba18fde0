// The floor: starts a server, makes one request, and only splits and parses lines. Prints the milliseconds taken.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { serverScript } from '../support/paths.js';

const server = spawn(process.execPath, [serverScript(process.argv[2])], { stdio: ['pipe', 'pipe', 'ignore'] });
const send = (id, method, params) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
let start;
send(1, 'initialize', {});
createInterface({ input: server.stdout }).on('line', (line) => {
  const { id } = JSON.parse(line);
  if (id === 1) {
    start = performance.now();
    send(2, 'tools/call', JSON.parse(process.argv[3]));
  } else if (id === 2) {
    console.log(performance.now() - start);
    server.stdin.end();
  }
});
