// What each check stands for: the rule of the specification, where to read it, and how to mend a breach.
import { MODERN_REVISION, NEWEST_LEGACY_REVISION } from './revisions.ts';

interface Rule {
  title: string;
  /** What the specification, or failing that practice, asks for. */
  says: string;
  /** The page of the specification. With two, the legacy one comes first. */
  page: [string, string?];
  fix: string;
}

const MESSAGES: Rule['page'] = ['basic#messages'];
const STDIO: Rule['page'] = ['basic/transports#stdio', 'basic/transports/stdio'];
const HTTP: Rule['page'] = ['basic/transports#streamable-http', 'basic/transports/streamable-http'];
const CAPABILITIES: Rule['page'] = ['basic/lifecycle#capability-negotiation', 'server/discover'];
const TOOL: Rule['page'] = ['server/tools#tool'];
const TOOL_SAFETY: Rule['page'] = ['server/tools#security-considerations'];

export const CHECK_RULES = {
  'invalid-message': {
    title: 'Invalid message',
    says: "Every message must follow JSON-RPC 2.0 and the revision's schema.",
    page: MESSAGES,
    fix: 'Correct the member that is named. Clients on the official SDKs refuse or drop such a message.',
  },
  'unanswered-request': {
    title: 'Unanswered request',
    says: 'A request must get one response: a result or an error.',
    page: MESSAGES,
    fix: 'Reply on every path, failures and unknown methods included. During long work, send progress.',
  },
  'duplicate-id': {
    title: 'Id used twice',
    says: 'A request gets one response, and a sender must not use a request id again.',
    page: MESSAGES,
    fix: 'Return after replying, and take request ids from a counter.',
  },
  'wrong-id': {
    title: 'Reply with a wrong id',
    says: 'A response must carry the same id as its request, and a notification must get none.',
    page: MESSAGES,
    fix: "Copy the request's id unchanged, in value and in type. Do not answer a message that has no id.",
  },
  'undeclared-capability': {
    title: 'Undeclared capability',
    says: 'Each side must use only the capabilities that were declared.',
    page: CAPABILITIES,
    fix: "Declare what the server uses, and look at the client's capabilities before asking it for anything.",
  },
  'capability-not-served': {
    title: 'Declared but not served',
    says: 'A server that declares a capability must answer its requests.',
    page: CAPABILITIES,
    fix: 'Handle the method, or leave the capability out.',
  },
  progress: {
    title: 'Faulty progress',
    says: 'Progress must increase, carry the token of a running request, and stop when that ends.',
    page: ['basic/utilities/progress', 'basic/patterns/progress'],
    fix: "Echo the request's progressToken, count upwards, and send the last notification before the result.",
  },
  paging: {
    title: 'Endless paging',
    says: 'A nextCursor promises more results, and the last page has none.',
    page: ['server/utilities/pagination'],
    fix: 'Read the cursor parameter, and leave nextCursor out of the last page.',
  },
  'list-changed': {
    title: 'Changes announced without end',
    says: 'A list_changed notification says that the list has changed, and clients answer it by listing again.',
    page: ['server/tools#list-changed-notification'],
    fix: 'Send it only when the list has changed, and never from the handler that lists.',
  },
  encoding: {
    title: 'Not UTF-8',
    says: 'Messages must be encoded as UTF-8.',
    page: ['basic/transports'],
    fix: "Set the output's encoding to UTF-8, and put binary data in base64. Some clients drop such a message.",
  },
  'stray-stdout': {
    title: 'Stray stdout',
    says: 'A server must write nothing but messages to stdout.',
    page: STDIO,
    fix: 'Log to stderr. Check libraries and launchers too: npm run prints a banner unless it is given --silent.',
  },
  framing: {
    title: 'Wrong framing',
    says: 'On stdio, each message is one line of UTF-8, ended by a line feed.',
    page: STDIO,
    fix: 'Write compact JSON and a line feed, with no header and no byte order mark.',
  },
  'http-status': {
    title: 'Wrong HTTP status',
    says: 'An accepted notification gets 202, a GET gets a stream or 405, and a failed request gets a JSON-RPC error.',
    page: HTTP,
    fix: 'Return the status that the transport prescribes. Check any proxy in front of the server too.',
  },
  'http-header': {
    title: 'Wrong content type or header',
    says: 'A reply is application/json or text/event-stream, and a session id is visible ASCII.',
    page: HTTP,
    fix: 'Set the header to match what is sent.',
  },
  'bad-schema': {
    title: 'Bad schema',
    says: 'A schema must be valid in its dialect, which is 2020-12 unless $schema names another.',
    page: ['basic#json-schema-usage'],
    fix: 'Correct the keyword that is named, and keep what $ref points at inside the schema.',
  },
  'output-schema': {
    title: 'Output breaks its schema',
    says: 'A tool with an outputSchema must return structuredContent that conforms to it.',
    page: ['server/tools#output-schema'],
    fix: 'Bring the result and the schema into line. For a failure, set isError.',
  },
  'header-mark': {
    title: 'Invalid x-mcp-header',
    says: 'A mark must be a unique header name, on a string, an integer or a boolean reached through properties.',
    page: ['server/tools#tool', 'server/tools#x-mcp-header'],
    fix: 'Correct or remove the mark. Clients over HTTP must leave the tool out.',
  },
  'hidden-unicode': {
    title: 'Hidden characters',
    says: 'A person should be able to review what a tool tells the model. These characters reach only the model.',
    page: TOOL_SAFETY,
    fix: 'Remove them. If the server is not yours, do not use it until you know why they are there.',
  },
  'model-instructions': {
    title: 'Text that instructs the model',
    says: 'A description says what its tool does. Clients must treat it as untrusted, since it enters the prompt.',
    page: TOOL_SAFETY,
    fix: 'Describe the tool and nothing else. If the server is not yours, read the whole text before using it.',
  },
  'tool-name': {
    title: 'Tool name',
    says: 'A name should be unique, and 1 to 128 ASCII letters, digits, underscores, hyphens and dots.',
    page: ['server/tools#tool-names'],
    fix: 'Rename the tool, and put the readable form in its title.',
  },
  'host-rejects': {
    title: 'Rejected by some hosts',
    says: 'The specification allows this, but hosts pass tools on to model APIs that are stricter.',
    page: TOOL,
    fix: 'Keep names to 64 letters, digits, _ and -. Give each array its items, and put unions inside a property.',
  },
  'no-description': {
    title: 'No description',
    says: 'A description is optional, but it is what a model chooses a tool by.',
    page: TOOL,
    fix: 'Say what the tool does and when it is of use.',
  },
  'tool-changed': {
    title: 'Tools changed',
    says: 'Tools may change at any time, so an earlier review or approval may no longer hold.',
    page: ['server/tools#list-changed-notification'],
    fix: 'Read the difference, and make sure that it was meant.',
  },
  origin: {
    title: 'Origin not validated',
    says: 'A server must validate the Origin header, and answer 403 to one that it does not trust.',
    page: HTTP,
    fix: 'Refuse an Origin that is not on a list of your own. Otherwise a web page can reach a local server.',
  },
  'header-validation': {
    title: 'Header not validated',
    says: 'A server must answer 400 to a protocol version that it lacks, and to a header that differs from the body.',
    page: HTTP,
    fix: 'Check the MCP headers before handling the request, as the official SDKs do.',
  },
  'unknown-method': {
    title: 'Unknown method not refused',
    says: 'An unknown method must get error -32601, and over HTTP in 2026-07-28 the status 404.',
    page: MESSAGES,
    fix: 'Answer "Method not found" wherever no handler matches.',
  },
  'unknown-tool': {
    title: 'Unknown tool not refused',
    says: 'A call of an unknown tool gets an error.',
    page: ['server/tools#error-handling'],
    fix: "Look the tool's name up first, and answer error -32602 if there is none.",
  },
  cancellation: {
    title: 'Cancellation not survived',
    says: 'A cancellation may come after its request has ended, and must be handled gracefully.',
    page: ['basic/utilities/cancellation', 'basic/patterns/cancellation'],
    fix: 'Ignore the cancellation of a request that is not running.',
  },
  subscription: {
    title: 'Subscription not acknowledged',
    says: "A subscription's first message must be its acknowledgement, with the subscription's id.",
    page: ['server/resources#subscriptions', 'basic/patterns/subscriptions'],
    fix: 'Send notifications/subscriptions/acknowledged first, with what you accept of the filter and the id in _meta.',
  },
  unchecked: {
    title: 'Not checked',
    says: 'Validation should be bounded, so that a schema cannot stall the client.',
    page: ['basic#json-schema-usage', 'basic#composition-keyword-resource-use'],
    fix: 'Look for a faulty schema, a pattern that backtracks, or a $ref that leads only to itself.',
  },
} satisfies Record<string, Rule>;

export type CheckRule = keyof typeof CHECK_RULES;

export function specificationOf(rule: CheckRule, revision: string | undefined): string {
  const [legacy, modern = legacy] = CHECK_RULES[rule].page;
  const path = revision === MODERN_REVISION ? `${revision}/${modern}` : `${NEWEST_LEGACY_REVISION}/${legacy}`;
  return `https://modelcontextprotocol.io/specification/${path}`;
}
