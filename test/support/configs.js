import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { startPorthole } from './cli.js';
import { root } from './paths.js';
import { writeFile } from './scratch.js';

export const samplePath = (name) => join(root, 'test', 'fixtures', 'configs', name);
export const sample = (name) => readFileSync(samplePath(name), 'utf8');
export const EXPECTED = JSON.parse(sample('expected.json'));

export const entryOf = ({ command, arguments: args }, more) => ({ command, args, ...more });

export function writeConfig(folder, name, servers, key = 'mcpServers') {
  return writeFile(folder, name, `${JSON.stringify({ [key]: servers }, null, 2)}\n`, 0o600);
}

/** The official SDK's client, standing in for a host. It takes a config's entry or a URL. */
export async function connectAsHost(entry, options) {
  const Remote = String(entry).endsWith('/sse') ? SSEClientTransport : StreamableHTTPClientTransport;
  const transport =
    typeof entry === 'string'
      ? new Remote(new URL(entry), options)
      : new StdioClientTransport({ stderr: 'ignore', ...entry, ...options });
  const client = new Client({ name: 'stand-in', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

export async function startHttpTap(args, options) {
  const { child, output, finished } = startPorthole(['tap', ...args], options);
  const stop = (signal) => (child.kill(signal), finished);
  onTestFinished(() => stop());
  await expect.poll(() => output.stdout, { timeout: 30_000 }).toMatch(/^http.*\n/);
  return { url: output.stdout.trim(), stop };
}

/** What a host gets from server-everything: lists, results, progress and an error. */
export async function exerciseEverything(client) {
  const progress = [];
  const slow = { name: 'trigger-long-running-operation', arguments: { duration: 0.2, steps: 2 } };
  return [
    await client.listPrompts(),
    await client.listResources(),
    await client.callTool({ name: 'echo', arguments: { message: 'Zürich ☃' } }),
    await client.callTool({ name: 'get-tiny-image' }),
    await client.callTool(slow, { onprogress: (step) => progress.push(step) }),
    progress[0],
    await client.getPrompt({ name: 'none' }).catch(String),
    await client.listTools(),
  ];
}
