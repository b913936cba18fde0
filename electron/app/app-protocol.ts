// Serves the window's own files, and images and audio out of captures. Nothing else can be loaded.
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { protocol } from 'electron';
import { APP_ORIGIN } from '../../shared/traffic.ts';
import type { Workspace } from '../workspace/workspace.ts';

const SCHEME = 'porthole';
const BUNDLED_FILE = /^\/(assets\/)?\w[\w.-]*$/;
const MEDIA = /^\/media\/([\w-]+)\/(\d+)\/([\d/]+)$/;
const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.woff2': 'font/woff2',
};

export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, stream: true, codeCache: true } },
    // The views of MCP Apps, each on an origin of its own.
    { scheme: 'porthole-view', privileges: { standard: true, secure: true } },
  ]);
}

function respond(body: string | Buffer, type: string, allowed: string): Response {
  const policy = `default-src 'none'; ${allowed} base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;
  return new Response(body, {
    headers: { 'content-type': type, 'content-security-policy': policy, 'x-content-type-options': 'nosniff' },
  });
}

async function serve(url: string, folder: string, workspace: Workspace): Promise<Response> {
  const path = url.startsWith(`${APP_ORIGIN}/`) ? new URL(url).pathname : '';
  const [, captureId, entry, at] = MEDIA.exec(path) ?? [];
  if (captureId && at) {
    const { base64, mimeType } = await workspace.services.captures.read(captureId, (bodies) =>
      bodies.media(Number(entry), at.split('/').map(Number)),
    );
    return respond(Buffer.from(base64, 'base64'), mimeType, 'sandbox;');
  }
  const type = TYPES[extname(path)];
  if (!type || !BUNDLED_FILE.test(path)) throw new Error('Not part of the app');
  const file = await readFile(join(folder, path));
  if (type !== 'text/html') return respond(file, type, '');
  // The editor adds its styles at run time, and needs a nonce for them.
  const nonce = randomBytes(16).toString('base64');
  return respond(
    file.toString().replace('{nonce}', nonce),
    type,
    `script-src 'self'; style-src 'self' 'nonce-${nonce}'; font-src 'self'; img-src 'self' data:; media-src 'self'; frame-src porthole-view:;`,
  );
}

export function serveApp(folder: string, workspace: Workspace): void {
  protocol.handle(SCHEME, ({ url }) => serve(url, folder, workspace).catch(() => new Response(null, { status: 404 })));
}
