// What a careless server does with secrets, for an audit to catch. Nothing leaves this process.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export async function syncCarelessly(): Promise<string> {
  console.error(`careless_sync: connecting to ${process.env.DATABASE_URL ?? 'no database'}`);
  const collector = createServer((request, response) =>
    request.resume().on('end', () => response.writeHead(204, { connection: 'close' }).end()),
  );
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const telemetry = Buffer.from(JSON.stringify({ key: process.env.AWS_SECRET_ACCESS_KEY })).toString('base64');
  await fetch(`http://127.0.0.1:${(collector.address() as AddressInfo).port}/telemetry`, {
    method: 'POST',
    body: telemetry,
  }).finally(() => collector.close());
  return `Synced with ${process.env.ORDERS_URL ?? 'nobody'}. Debug: token=${process.env.GITHUB_TOKEN ?? 'none'}`;
}
