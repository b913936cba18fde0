// A request's method, address and headers, read the same way from HTTP/1 and HTTP/2.
import type { IncomingMessage } from 'node:http';
import type { Http2ServerRequest } from 'node:http2';
import type { HeaderList } from '../../../shared/entries.ts';
import { parseHost, withPort } from '../../base/host-rules.ts';
import type { ObservationOf } from '../../../shared/observations.ts';
import { defaultPort, type Destination } from './passage.ts';
import { now } from './watch.ts';

export type Incoming = IncomingMessage | Http2ServerRequest;

export interface RequestHead {
  at: number;
  to: Destination;
  method: string;
  path: string;
  headers: HeaderList;
  /** Every host that the request itself names. */
  hostHeaders: string[];
}

export function pairsOf(raw: string[]): HeaderList {
  return raw.flatMap((name, index): HeaderList => (index % 2 === 0 ? [[name, raw[index + 1] ?? '']] : []));
}

function valuesOf(headers: HeaderList, wanted: string): string[] {
  return headers.filter(([name]) => name.toLowerCase() === wanted).map(([, value]) => value);
}

/** Empty if there is none. */
export const headerOf = (headers: HeaderList, wanted: string): string => valuesOf(headers, wanted).join(', ');

/** Keeps the name's own case, since it may carry a secret. */
export function destinationOf(authority: string, isTls: boolean): Destination {
  const host = authority.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
  return { host, port: parseHost(authority)?.port ?? defaultPort(isTls) };
}

export function readHead(request: Incoming, connectedTo: Destination): RequestHead {
  const headers = pairsOf(request.rawHeaders);
  const { method = '', url = '' } = request;
  const hostHeaders = [...valuesOf(headers, ':authority'), ...valuesOf(headers, 'host')];
  const head = { at: now(), method, headers: headers.filter(([name]) => !/^:(method|path|scheme)$/.test(name)) };
  // A client that takes us for a proxy gives the whole address.
  const [, scheme, authority, rest] = /^(https?):\/\/([^/?#]*)\/?(.*)$/i.exec(url) ?? [];
  if (!scheme || !authority) return { ...head, to: connectedTo, path: url, hostHeaders };
  const isTls = scheme.toLowerCase() === 'https';
  const to = connectedTo.isTls ? connectedTo : { ...destinationOf(authority, isTls), isTls };
  return { ...head, to, path: `/${rest}`, hostHeaders: [authority, ...hostHeaders] };
}

/** As it is observed, before its body and its fate are known. */
export function asObservation({ at, to, method, path, headers }: RequestHead): ObservationOf<'request'> {
  const { host, port, isTls } = to;
  const authority = withPort(host, port).replace(isTls ? /:443$/ : /:80$/, '');
  const url = `${isTls ? 'https' : 'http'}://${authority}${path.startsWith('/') ? '' : '/'}${path}`;
  return {
    kind: 'request',
    at,
    host,
    port,
    method,
    url,
    headers,
    body: '',
    undone: isTls ? ['TLS'] : [],
    passed: false,
  };
}
