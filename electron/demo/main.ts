// The demo server's program. With `--http FOLDER` it prints its address, and keeps its sessions in that folder.
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createDemoServer } from './tools.ts';

const [mode, sessionFolder] = process.argv.slice(2);

// Input ends when Porthole goes, however it goes.
process.stdin.on('end', () => process.exit(0));

if (mode === '--http' && sessionFolder) {
  process.stdin.resume();
  void import('./http.ts').then(async ({ serveDemoOverHttp }) => console.log(await serveDemoOverHttp(sessionFolder)));
} else {
  serveStdio(() => createDemoServer());
  console.error('porthole-demo is ready on stdio');
}
