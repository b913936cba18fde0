// The content security policy of a view: what it declares, as far as that is a web address and no other server's.
import { clip } from '../../shared/format.ts';
import type { JsonNode } from '../../shared/json.ts';
import { APP_ORIGIN } from '../../shared/traffic.ts';

const MOST_SOURCES = 100;
const SOURCE = /^(?:(https?|wss?):\/\/)?(\*\.(?=.+\.))?([a-z\d-]+(?:\.[a-z\d-]+)*)(?::(\d{1,5}))?(?:\/[\w./~%-]*)?$/i;
const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

export interface ViewPolicy {
  header: string;
  allowed: string[];
  refused: string[];
}

/** Ports 80 and 443 count as one, since a policy lets a request move up to TLS. */
function placeOf({ hostname, port }: URL): { host: string; port: string } {
  return { host: LOOPBACK.test(hostname) ? 'localhost' : hostname, port: ['', '80', '443'].includes(port) ? '' : port };
}

function covers(source: RegExpExecArray, endpoint: string): boolean {
  const [, , wildcard, host = '', port = '80'] = source;
  const address = `http://${host}:${port}`;
  if (!URL.canParse(address) || !URL.canParse(endpoint)) return false;
  const [declared, server] = [placeOf(new URL(address)), placeOf(new URL(endpoint))];
  return (
    declared.port === server.port &&
    (declared.host === server.host || (Boolean(wildcard) && server.host.endsWith(`.${declared.host}`)))
  );
}

/** `others` are the endpoints of the other servers that Porthole knows. */
export function viewPolicy(csp: JsonNode | undefined, others: string[]): ViewPolicy {
  const [allowed, refused] = [new Set<string>(), new Set<string>()];
  const sources = (list: string): string =>
    (csp?.get(list)?.items ?? [])
      .slice(0, MOST_SOURCES)
      .flatMap((item) => {
        const text = item.string ?? item.raw;
        const source = text.length > 300 ? null : SOURCE.exec(text);
        if (!source || others.some((endpoint) => covers(source, endpoint))) {
          refused.add(clip(text, 100));
          return [];
        }
        // Without a scheme, a source would take the view's own.
        const withScheme = source[1] ? text : `https://${text}`;
        allowed.add(withScheme);
        return withScheme;
      })
      .join(' ');
  const resources = `data: blob: ${sources('resourceDomains')}`;
  const header = [
    "default-src 'none'",
    `script-src 'unsafe-inline' 'unsafe-eval' ${resources}`,
    `style-src 'unsafe-inline' ${resources}`,
    ...['img-src', 'font-src', 'media-src'].map((directive) => `${directive} ${resources}`),
    'worker-src blob:',
    `connect-src data: blob: ${sources('connectDomains')}`,
    `frame-src ${sources('frameDomains') || "'none'"}`,
    `base-uri ${sources('baseUriDomains') || "'self'"}`,
    "form-action 'none'",
    `frame-ancestors ${APP_ORIGIN}`,
    'sandbox allow-scripts allow-same-origin allow-forms',
  ].join('; ');
  return { header, allowed: [...allowed], refused: [...refused] };
}
