// A recorded request as something to run again. Secrets are masked before quoting can respell them.
import { joinCommandLine } from '../../shared/command-line.ts';
import { Failure } from '../../shared/failure.ts';
import { showControls } from '../../shared/format.ts';
import { indentJson, JsonNode, jsonObject } from '../../shared/json.ts';
import { HEADER_NAME } from '../../shared/options.ts';
import { powerShellCommand } from '../../shared/powershell.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { Capture } from './capture.ts';
import { contentAt, exchangeAt } from '../../shared/capture/rows.ts';

/** What the connection adds to each request by itself. */
const OWN_META =
  /^(progressToken$|io\.modelcontextprotocol\/(protocolVersion|clientInfo|clientCapabilities|logLevel)$)/;

/** A copy of an object with each member's JSON rewritten, or left out. */
function mapMembers(object: JsonNode, rewrite: (member: JsonNode) => string | undefined): string {
  const members = Array.from(object.children(), (member) => [String(member.key), rewrite(member)] as const);
  return jsonObject(members.filter((member): member is [string, string] => member[1] !== undefined));
}

/** Without what the connection added. */
export function ownParams(params: JsonNode): string {
  if (params.type !== 'object') return params.raw;
  return mapMembers(params, (member) => {
    if (member.key !== '_meta' || member.type !== 'object') return member.raw;
    const meta = mapMembers(member, ({ key, raw }) => (OWN_META.test(String(key)) ? undefined : raw));
    return meta === '{}' ? undefined : meta;
  });
}

/** A message as the user would have written it, for editing. */
export function asDraft(capture: Capture, position: number): string {
  const text = contentAt(capture, position);
  if (capture.index.kind(position) === 'event') return text;
  return indentJson(
    mapMembers(JsonNode.of(text), (member) => (member.key === 'params' ? ownParams(member) : member.raw)),
  );
}

/** One option as a line of a curl config file. */
function curlSetting([option = '', value]: string[]): string {
  return value === undefined ? option : `${option} ${JSON.stringify(showControls(value))}`;
}

export function asCurl(
  capture: Capture,
  position: number,
  masker: OutboundMasker,
  platform = process.platform,
): string {
  const { index } = capture;
  const carrier = index.kind(position) === 'http' ? position : index.carriers.get(position);
  if (carrier === undefined) throw new Failure('state', 'This entry did not travel over HTTP.');
  const { method = 'GET', url = '', headers, body } = masker.maskData(exchangeAt(capture, carrier));
  // A message is recorded right after the request that takes it out.
  const takesMessage = index.carriers.get(carrier + 1) === carrier && index.facts(carrier + 1).dir === 'out';
  const data = takesMessage ? masker.maskData([contentAt(capture, carrier + 1)])[0] : body;
  const request = [['--no-buffer'], ['--globoff'], ['--request', method], ['--url', url]];
  const content = [
    // curl would take a header that starts with @ for a file to read.
    ...headers.filter(([name]) => HEADER_NAME.test(name)).map(([name, value]) => ['--header', `${name}: ${value}`]),
    ...(data === undefined ? [] : [['--data-raw', data]]),
  ];
  // In Windows PowerShell, plain "curl" is another program.
  if (platform === 'win32')
    return powerShellCommand(['curl.exe', '--config', '-'], [...request, ...content].map(curlSetting));
  const lines = [['curl', ...request.flat()], ...content];
  // A control character could end a terminal's bracketed paste. Inside JSON its escape means the same.
  return showControls(lines.map(joinCommandLine).join(' \\\n  '));
}

/** `target` holds the flags that name the server. Without them, the address that the request went to serves. */
export function asPortholeCommand(
  capture: Capture,
  position: number,
  target: string[] | undefined,
  masker: OutboundMasker,
  platform = process.platform,
): string {
  const message = JsonNode.of(masker.maskJson(contentAt(capture, position)));
  const method = message.get('method')?.string ?? '';
  const given = message.get('params');
  const params = JsonNode.of(given ? ownParams(given) : '{}');
  const tool = params.get('name')?.string ?? '';
  const isPlainCall =
    method === 'tools/call' &&
    /^\w[\w./-]*$/.test(tool) &&
    [...params.members.keys()].every((key) => key === 'name' || key === 'arguments');
  const [flag, json] = isPlainCall ? ['--args', params.get('arguments')] : ['--params', params];
  const input = json?.count ? [json.raw] : [];
  const carrier = capture.index.carriers.get(position);
  const address =
    carrier === undefined ? ['--', 'COMMAND'] : ['--url', masker.mask(exchangeAt(capture, carrier).url ?? '')];
  const words = (given: string[]): string[] => [
    'porthole',
    ...(isPlainCall ? ['call', tool] : ['request', method]),
    ...given.flatMap((value) => [flag, value]),
    ...(target ?? address),
  ];
  const fromStdin = input.map(() => '-');
  return showControls(
    platform === 'win32' ? powerShellCommand(words(fromStdin), input) : joinCommandLine(words(input)),
  );
}
