// login and logout.
import { Failure } from '../../shared/failure.ts';
import { oneLine, table } from '../../shared/format.ts';
import { compactJson, jsonObject, withMembers } from '../../shared/json.ts';
import { mapTexts } from '../../shared/map-texts.ts';
import { hideTokens, type TokenFacts } from '../../shared/oauth.ts';
import { unlessAborted } from '../base/waiting.ts';
import { launchable } from '../connections/launch-plan.ts';
import { ServerRun } from '../connections/server-run.ts';
import { TOKEN_KEY_VARIABLE } from '../storage/token-file.ts';
import { Authorizer } from '../transports/http/oauth/authorizer.ts';
import { whileConnected } from './connected.ts';
import { reportPrinter } from './diagnostics.ts';
import { usageError } from './grammar/command.ts';
import { describeFlow } from './oauth-hooks.ts';
import { type Context, TargetServer } from './planning.ts';
import { EXIT } from './terminal.ts';

function turnOAuthOn({ invocation: { flags, program } }: Context): void {
  if (program || flags.demo) throw usageError('OAuth is for HTTP servers: give --url URL or --server NAME.');
  flags.oauth = true;
}

function describeTokens({ issuer, clientId = '', type, scope, expiresAt, tokens }: TokenFacts): string {
  const rows = [
    ['issuer', issuer],
    ['client', clientId],
    ['type', type],
    ['scope', scope || 'none'],
    ['expires', expiresAt === undefined ? 'not stated' : new Date(expiresAt).toISOString()],
    ...tokens.flatMap(({ name, value, claims }) => [
      [name, value],
      ...(claims ? [['  claims', compactJson(claims)]] : []),
    ]),
  ];
  return table(rows.map((row) => row.map(oneLine)));
}

/** Claims stay as the issuer wrote them. */
function tokensAsJson({ tokens, ...facts }: TokenFacts, steps: unknown): string {
  const claims = tokens.flatMap(({ name, claims: text }) => (text ? [[name, compactJson(text)] as const] : []));
  const values = Object.fromEntries(tokens.map(({ name, value }) => [name, value]));
  return withMembers(JSON.stringify({ ...facts, ...values, steps }), new Map([['claims', jsonObject(claims)]]));
}

export function login(context: Context): Promise<number> {
  const { terminal } = context;
  const { flags } = context.invocation;
  turnOAuthOn(context);
  return whileConnected(context, [], async ({ session }, signal) => {
    const { authorizer } = session.peer.transport as { authorizer?: Authorizer };
    if (!authorizer) throw usageError('OAuth is for HTTP servers.');
    if (!(await authorizer.facts())) await unlessAborted(authorizer.signIn(), signal);
    else if (flags.refresh) await unlessAborted(authorizer.refresh(), signal);
    const held = (await authorizer.facts()) as TokenFacts;
    const facts = flags.reveal ? held : hideTokens(held, terminal.secrets);
    const flow = authorizer.lastFlow;
    await terminal.write(
      flags.json
        ? tokensAsJson(facts, mapTexts(flow?.steps ?? [], terminal.shown.mask))
        : `${flow ? describeFlow(flow, terminal) : 'Signed in already.'}\n\n${describeTokens(facts)}`,
    );
    if (!process.env[TOKEN_KEY_VARIABLE])
      terminal.note(
        `The tokens were not kept. To keep them for other commands, set ${TOKEN_KEY_VARIABLE} to a passphrase.`,
      );
    return EXIT.fine;
  });
}

export async function logout(context: Context): Promise<number> {
  const { terminal } = context;
  turnOAuthOn(context);
  const plan = new TargetServer(context).plan();
  const { target } = launchable(plan);
  if (!('http' in target) || !target.http.oauth?.tokenCache)
    throw usageError(`Tokens are kept only under ${TOKEN_KEY_VARIABLE}, which is not set.`);
  const authorizer = new Authorizer(
    target.http,
    target.http.oauth,
    new ServerRun({ masker: terminal.secrets, onReport: reportPrinter(terminal) }).timeline,
    plan.machine,
  );
  if (!(await authorizer.holdsCredentials()))
    throw new Failure('authorization', 'No tokens are kept for this server under this key and these OAuth flags.', {
      hint: `Nothing was changed. Give the ${TOKEN_KEY_VARIABLE} and the flags that login had.`,
    });
  await authorizer.signOut();
  if (authorizer.lastFlow) await terminal.write(describeFlow(authorizer.lastFlow, terminal));
  return EXIT.fine;
}
