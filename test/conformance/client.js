// The client that the suite starts. It chooses settings and calls, as a user would; the engine does all the rest.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Connection } from '../../electron/connections/connection.ts';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { currentMachine } from '../../electron/environment/machine.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { readSkillFile } from '../../electron/protocol/skills.ts';
import { jsonObject } from '../../shared/json.ts';
import { accepted } from '../../shared/questions.ts';
import { agree } from '../support/consent.js';

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

function keyFile(pem) {
  const file = join(process.env.HOME, `${process.pid}.pem`);
  writeFileSync(file, pem);
  return file;
}

function oauthSettings() {
  const { client_id: clientId, client_secret: clientSecret, private_key_pem: pem } = context;
  const client = { clientId, clientSecret, privateKeyFile: pem && keyFile(pem) };
  if (scenario.includes('client-credentials')) return { ...client, grant: 'client_credentials' };
  if (context.valid_jwt) return { ...client, grant: 'jwt_bearer', assertion: context.valid_jwt };
  if (context.idp_issuer)
    return {
      ...client,
      grant: 'enterprise',
      assertion: context.idp_id_token,
      identityProvider: context.idp_issuer,
      identityProviderClientId: context.idp_client_id,
    };
  return { ...client, clientMetadataDocumentUri: 'https://conformance-test.local/client-metadata.json' };
}

function chooseCalls(tools) {
  const named = (name) => tools.find(({ value }) => value.name === name);
  if (context.toolCalls) return context.toolCalls.map((call) => [named(call.name), JSON.stringify(call.arguments)]);
  if (scenario === 'json-schema-ref-no-deref') return [];
  const echo = named('json_schema_echo');
  if (!echo) return tools.map((tool) => [tool, tool.value.name === 'add_numbers' ? '{"a":2,"b":3}' : '{}']);
  const schema = tools
    .find((tool) => tool !== echo)
    .exact()
    .get('inputSchema');
  return [[echo, jsonObject([['schema', schema.raw]])]];
}

async function loadSkill(session) {
  const [{ value: skill }] = await session.list('skills');
  if (scenario.endsWith('no-prefetch')) return;
  for (const { uri } of skill.resources) await readSkillFile(session, skill, uri);
}

async function tryEverything(session) {
  const listed = (kind) => (session.declares(kind) ? session.list(kind) : []);
  const calls = chooseCalls(await listed('tools'));
  await Promise.all(calls.map(([tool, input]) => session.callTool(tool.value.name, input, tool)));
  for (const { value } of await listed('resources'))
    await session.request('resources/read', JSON.stringify({ uri: value.uri }));
  for (const { value } of await listed('prompts'))
    await session.request('prompts/get', JSON.stringify({ name: value.name }));
}

async function main() {
  // No revision is pinned, so detection is under test too.
  const profile = newProfile({
    transport: 'http',
    endpoint: process.argv.at(-1),
    roots: [process.env.HOME],
    oauth: scenario.startsWith('auth/') ? oauthSettings() : undefined,
  });
  const connection = new Connection({ message: () => 0, report: () => 0 });
  try {
    await connection.connect(
      planLaunch(profile, currentMachine(), () => undefined, { authorizationCallbackHandler: agree }),
    );
    const session = connection.requireSession();
    session.peer.client.answerer = async (question) => accepted(question);
    await (scenario.startsWith('sep-2640') ? loadSkill(session) : tryEverything(session));
    console.log(`finished in ${session.details.negotiatedProtocolVersion}`);
  } catch (error) {
    console.log(`stopped: ${error.message}`);
  }
  await connection.disconnect();
}

void main();
