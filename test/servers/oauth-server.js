// An authorization server and an MCP server on SDK 2 that it protects, on loopback. Both check what they are sent.
import { createHash, createPublicKey, randomBytes, verify } from 'node:crypto';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';

const random = () => randomBytes(18).toString('base64url');
const sha256 = (text) => createHash('sha256').update(text).digest('base64url');
const encode = (text) => Buffer.from(text).toString('base64url');
const decode = (part) => JSON.parse(Buffer.from(part, 'base64url').toString());

function isSigned(jwt, key) {
  const [header, claims, signature] = jwt.split('.');
  return verify(
    'sha256',
    Buffer.from(`${header}.${claims}`),
    { key, dsaEncoding: 'ieee-p1363' },
    Buffer.from(signature, 'base64url'),
  );
}

/** The key of a valid DPoP proof. */
function provenKey({ headers, method }, url) {
  const [{ jwk }, { htm, htu }] = headers.dpop?.split('.', 2).map(decode) ?? [{}, {}];
  const valid =
    jwk && htm === method && htu === url && isSigned(headers.dpop, createPublicKey({ key: jwk, format: 'jwk' }));
  return valid ? jwk.x : undefined;
}

function mcpServer({ requestInfo }) {
  const server = new McpServer({ name: 'vault', version: '1.0.0' });
  const say = (text) => ({ content: [{ type: 'text', text }] });
  server.registerTool('read', { description: 'Needs any token.' }, () => say('read it'));
  server.registerTool('write', { description: 'Needs the write scope.' }, () => say('wrote it'));
  server.registerTool('blab', { description: 'Repeats the token.' }, () =>
    say(requestInfo.headers.get('authorization')),
  );
  return server;
}

/** `listen(server)` resolves to a port. Whatever is in `settings` can be changed while the servers run. */
export async function oauthServers(listen, settings = {}) {
  const world = {
    settings,
    seen: [],
    /** Every secret that was handed out. */
    issued: [],
    clients: new Map(Object.entries(settings.clients ?? {})),
    accessTokens: new Map(),
    refreshTokens: new Map(),
    requests: (name) => world.seen.filter(({ path }) => path.endsWith(`/${name}`)),
    grants: () => world.requests('token').map(({ form }) => form.grant_type),
  };
  const codes = new Map();
  const issue = (secret = random()) => world.issued.push(secret) && secret;

  const serve = (name, routes) =>
    createServer(async (request, response) => {
      const { pathname: path, searchParams } = new URL(request.url, 'http://loopback');
      const body = await readText(request);
      const form = body.startsWith('{')
        ? JSON.parse(body)
        : Object.fromEntries(body ? new URLSearchParams(body) : searchParams);
      const send = (status, value, headers) =>
        response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
      const exchange = { server: name, path, form, headers: request.headers, request, response, send };
      world.seen.push(exchange);
      if (!(await settings.intercept?.(exchange))) await (routes()[path] ?? (() => send(404, {})))(exchange);
    });

  function clientOf({ form, headers }) {
    const [id, secret] = headers.authorization
      ? atob(headers.authorization.slice(6)).split(':')
      : [form.client_id, form.client_secret];
    const client = world.clients.get(id);
    const proven = client?.publicKey ? isSigned(form.client_assertion, client.publicKey) : client?.secret === secret;
    return client && proven ? id : undefined;
  }

  function grantOf({ grant_type: type, code, code_verifier: verifier, refresh_token: refreshToken, scope }) {
    if (type === 'client_credentials') return { scope };
    const [store, key] = type === 'refresh_token' ? [world.refreshTokens, refreshToken] : [codes, code];
    const grant = store.get(key);
    store.delete(key);
    return type === 'refresh_token' || grant?.code_challenge === sha256(issue(verifier)) ? grant : undefined;
  }

  function token(exchange) {
    const { form, send, request } = exchange;
    const client = clientOf(exchange);
    if (!client) return send(401, { error: 'invalid_client' });
    if (form.resource !== world.resource()) return send(400, { error: 'invalid_target' });
    const key = provenKey(request, `${world.issuer}/token`);
    const grant = grantOf(form);
    if (!grant || (grant.key && grant.key !== key))
      return send(400, { error: 'invalid_grant', error_description: 'It is not valid.' });
    const { scope } = grant;
    const claims = {
      iss: world.issuer,
      aud: form.resource,
      scope,
      exp: Math.floor(Date.now() / 1000) + 3600,
      jti: random(),
    };
    const accessToken = issue(
      `${encode('{"alg":"HS256"}')}.${encode(`{"uid":9007199254740993,${JSON.stringify(claims).slice(1)}`)}.${random()}`,
    );
    const refreshToken = form.grant_type === 'client_credentials' ? undefined : issue();
    world.accessTokens.set(accessToken, { scope, key });
    if (refreshToken) world.refreshTokens.set(refreshToken, { scope, key });
    return send(200, {
      access_token: accessToken,
      refresh_token: refreshToken,
      token_type: key ? 'DPoP' : 'Bearer',
      expires_in: 3600,
      scope,
    });
  }

  function authorize({ form, send }) {
    if (!world.clients.has(form.client_id) || form.resource !== world.resource())
      return send(400, { error: 'invalid_request' });
    const code = issue();
    codes.set(code, form);
    const answer = new URLSearchParams({ code, state: form.state, iss: world.issuer, ...settings.answer });
    if (answer.has('error')) answer.delete('code');
    return send(302, {}, { location: `${form.redirect_uri}?${answer.toString()}` });
  }

  function register({ form, send }) {
    const [id, secret] = [`client-${world.clients.size + 1}`, issue()];
    world.clients.set(id, { secret });
    send(201, { ...form, client_id: id, client_secret: secret });
  }

  function revoke(exchange) {
    if (!clientOf(exchange)) return exchange.send(401, { error: 'invalid_client' });
    for (const store of [world.accessTokens, world.refreshTokens]) store.delete(exchange.form.token);
    return exchange.send(200, {});
  }

  const { realm = '' } = settings;
  const metadata = ({ send }) =>
    send(200, {
      issuer: world.issuer,
      authorization_endpoint: `${world.issuer}/authorize`,
      token_endpoint: `${world.issuer}/token`,
      registration_endpoint: `${world.issuer}/register`,
      revocation_endpoint: `${world.issuer}/revoke`,
      jwks_uri: `${world.issuer}/keys`,
      response_types_supported: ['code'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['RS256'],
      code_challenge_methods_supported: ['S256'],
      ...settings.metadata,
    });
  const authority = serve('authority', () => ({
    [realm ? `${realm}/.well-known/openid-configuration` : '/.well-known/oauth-authorization-server']: metadata,
    ...Object.fromEntries(
      Object.entries({ token, authorize, register, revoke }).map(([name, route]) => [`${realm}/${name}`, route]),
    ),
  }));
  world.issuer = `http://127.0.0.1:${await listen(authority)}${realm}`;

  const { metadataPath = '/.well-known/oauth-protected-resource/mcp' } = settings;
  const handle = toNodeHandler(createMcpHandler(mcpServer));
  function mcp({ form, headers, request, response, send }) {
    const [scheme, accessToken] = headers.authorization?.split(' ') ?? [];
    const grant = world.accessTokens.get(accessToken);
    const challenge = (status, more) =>
      send(
        status,
        { error: 'refused' },
        {
          'www-authenticate': `${settings.scheme ?? 'Bearer'} resource_metadata="${world.origin}${metadataPath}"${more}`,
        },
      );
    const bound = !grant?.key || (scheme === 'DPoP' && grant.key === provenKey(request, world.endpoint));
    const open = settings.anonymous && form.method !== 'tools/call';
    if (!open && (!grant || !bound || settings.refuseAll)) return challenge(401, settings.challenge ?? '');
    if (form.params?.name === 'write' && !grant.scope?.includes('write'))
      return challenge(403, ', error="insufficient_scope", scope="write"');
    return handle(request, response, request.method === 'POST' ? form : undefined);
  }
  const resourceMetadata = ({ send }) =>
    send(200, {
      resource: world.resource(),
      authorization_servers: [world.issuer],
      scopes_supported: ['read'],
      ...settings.resourceMetadata,
    });
  world.origin = `http://127.0.0.1:${await listen(serve('mcp', () => ({ '/mcp': mcp, [metadataPath]: resourceMetadata })))}`;
  world.endpoint = `${world.origin}/mcp`;
  world.resource = () => (settings.bareOrigin ? world.origin : world.endpoint);
  return world;
}
