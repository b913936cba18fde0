// Reads a script, and says on which line it is wrong.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod';
import { type NamedModel, PROVIDER_NAMES } from '../../shared/chat.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { clip, formatSize } from '../../shared/format.ts';
import { canonicalJson, extendPath, parsePath } from '../../shared/json-paths.ts';
import { isRecord, JsonNode } from '../../shared/json.ts';
import { type Script, type Step, STEP_METHODS, type StepKind } from '../../shared/scripts.ts';
import { decodeText } from '../base/user-text.ts';
import { namedModel } from '../models/endpoint.ts';
import { ExactYaml, type YamlPath } from './exact-yaml.ts';
import { referencesOf, splitStepReference } from './references.ts';
import { serverEntry } from './server-settings.ts';

const SCRIPT_FORMAT = 1;
const LARGEST_SCRIPT = 5_000_000;
const MOST_TRIES = 100;
const KINDS = Object.keys(STEP_METHODS) as StepKind[];
const SLIDE_KEYS = ['slide', 'note', 'speakerNotes'];
const TYPE_NAMES: Record<string, string> = { string: 'text', array: 'a list', object: 'a map', record: 'a map' };

/** A key with nothing after it counts as absent. */
function optional<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

const name = z.string().min(1, 'is empty');
const texts = z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(name));
const truth = z.stringbool({ truthy: ['true', 'yes'], falsy: ['false', 'no'], error: 'has to be true or false' });
const jsonMap = z.string().regex(/^(\{|null$)/, 'has to be a map of names and values');
const count = z
  .string()
  .regex(/^[1-9]\d{0,8}$/, 'has to be a whole number above 0')
  .transform(Number);

const expectations = z.strictObject({
  error: optional(z.union([truth, name])),
  contains: optional(texts),
  values: optional(z.record(z.string(), z.string())),
  within: optional(count),
  leaks: optional(texts),
});

const writtenStep = z.strictObject({
  id: optional(z.string().regex(/^[\w-]+$/, 'may hold only letters, digits, _ and -')),
  title: optional(z.string()),
  note: optional(z.string()),
  speakerNotes: optional(z.string()),
  slide: optional(name),
  server: optional(name),
  call: optional(name),
  read: optional(name),
  prompt: optional(name),
  request: optional(name),
  arguments: optional(jsonMap),
  meta: optional(jsonMap),
  app: optional(name),
  ask: optional(name),
  tool: optional(name),
  tries: optional(count),
  atLeast: optional(count),
  answers: optional(z.array(z.string())),
  dropStreamAfter: optional(count),
  decoys: optional(truth),
  expect: optional(expectations),
});

const writtenModel = z.strictObject({
  name,
  provider: optional(z.enum(PROVIDER_NAMES)),
  url: optional(name),
  key: optional(name),
});

const writtenScript = z.strictObject({
  porthole: z.string(),
  format: z.string(),
  title: optional(z.string()),
  hide: optional(texts),
  model: optional(writtenModel),
  servers: optional(z.record(z.string(), serverEntry)),
  steps: optional(z.array(writtenStep)),
});

function isJson(path: YamlPath): boolean {
  const [top, , field, inner] = path;
  if (top === 'servers') return field === 'options';
  return (
    top === 'steps' &&
    (field === 'arguments' ||
      field === 'meta' ||
      (field === 'answers' && path.length === 4) ||
      (field === 'expect' && inner === 'values' && path.length === 5))
  );
}

function faultOf(yaml: ExactYaml, issue: z.core.$ZodIssue): Failure {
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const place = path.reduce<string>((text, key) => extendPath(text, key as string), '');
  const complaint =
    issue.code === 'unrecognized_keys'
      ? 'is not a key that a script knows'
      : issue.code === 'invalid_type'
        ? `has to be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`
        : issue.code === 'invalid_value' && issue.message.startsWith('Invalid')
          ? `has to be one of ${issue.values.join(', ')}`
          : issue.message;
  return yaml.fault(path, `${clip(place, 100)} ${complaint}.`);
}

class StepReader {
  private readonly ids = new Set<string>();
  /** The servers that have had a call, which may show an App. */
  private readonly called = new Set<string>();
  private readonly repeats = new Map<string, number>();

  constructor(
    private readonly yaml: ExactYaml,
    private readonly servers: string[],
    private readonly hasModel: boolean,
  ) {}

  read(written: z.output<typeof writtenStep>, index: number): Step {
    const fault = (message: string, ...path: string[]): Failure =>
      this.yaml.fault(['steps', index, ...path], `Step ${index + 1} ${message}.`);
    const [kind, another] = KINDS.filter((known) => written[known] !== undefined);
    if (!kind || another) throw fault(`needs exactly one of ${KINDS.join(', ')}`);
    const { id, note, speakerNotes, dropStreamAfter, decoys, tool, tries, atLeast } = written;
    const [stray] =
      Object.entries(written).find(([key, value]) => value !== undefined && !SLIDE_KEYS.includes(key)) ?? [];
    if (kind === 'slide' && stray)
      throw fault(`is a slide, which takes a note and speakerNotes, but no ${stray}`, stray);
    const server = kind === 'slide' ? '' : (written.server ?? this.servers[0]);
    if (server === undefined || (kind !== 'slide' && !this.servers.includes(server)))
      throw fault(`needs a server that is listed under "servers"`, 'server');
    const subject = written[kind] ?? '';
    const step: Omit<Step, 'key'> = {
      id,
      title: written.title || subject,
      note,
      speakerNotes,
      server,
      kind,
      subject,
      arguments: written.arguments?.startsWith('{') ? written.arguments : '{}',
      meta: written.meta?.startsWith('{') ? written.meta : undefined,
      answers: written.answers ?? [],
      dropStreamAfter,
      decoys,
      tool,
      tries,
      atLeast,
      expect: written.expect ?? {},
    };
    if (kind !== 'ask' && (tool || tries || atLeast)) throw fault('has tool, tries or atLeast, which go with ask');
    if (kind === 'ask' && !this.hasModel) throw fault('asks a model, and the script has no "model"', 'ask');
    if (kind === 'ask' && !tool) throw fault('needs the tool that the model has to call', 'ask');
    if ((tries ?? 1) > MOST_TRIES) throw fault(`may have at most ${MOST_TRIES} tries`, 'tries');
    if ((atLeast ?? 1) > (tries ?? 1)) throw fault('needs more tries to hold than it has', 'atLeast');
    if (kind === 'call' || kind === 'ask') this.called.add(server);
    if (kind === 'app' && !this.called.has(server))
      throw fault("calls an App's tool, so it needs an earlier call on its server that shows the App", 'app');
    if (kind === 'app' && (dropStreamAfter || step.answers.length > 0))
      throw fault("calls an App's tool, which takes no answers and has no stream to drop", 'app');
    if (kind === 'read' && step.arguments !== '{}') throw fault('reads a URI, which takes no arguments', 'arguments');
    if (step.meta && (kind !== 'call' || decoys))
      throw fault('has meta, which goes with a call that has no decoys', 'meta');
    if (decoys && (kind !== 'call' || dropStreamAfter || step.answers.length > 0))
      throw fault('has decoys, which go with a call that has no answers and drops no stream', 'decoys');
    const badPath = Object.keys(step.expect.values ?? {}).find((path) => !parsePath(path));
    if (badPath !== undefined) throw fault('needs a path such as content[0].text here', 'expect', 'values', badPath);
    for (const { source, body } of referencesOf(step)) {
      const [earlier] = splitStepReference(body) ?? [];
      if (source === 'step' && !this.ids.has(earlier ?? ''))
        throw fault(
          `uses \${step:${clip(body, 100)}}, ${earlier ? 'but no earlier step has that id' : 'which is not an id and a path'}`,
        );
    }
    if (id !== undefined && this.ids.size === this.ids.add(id).size) throw fault('has the id of an earlier step', 'id');
    return { ...step, key: this.keyOf(step) };
  }

  private keyOf({
    server,
    kind,
    subject,
    arguments: json,
    meta,
    answers,
    dropStreamAfter,
    decoys,
    tool,
    tries,
    atLeast,
  }: Omit<Step, 'key'>): string {
    const sent = [server, kind, subject, canonicalJson(JsonNode.of(json)), answers, dropStreamAfter, decoys];
    // Only where there is one, so that other steps still find their answers in stored rehearsals.
    if (meta) sent.push(canonicalJson(JsonNode.of(meta)));
    if (kind === 'ask') sent.push(tool, tries, atLeast);
    const digest = createHash('sha256').update(JSON.stringify(sent)).digest('hex').slice(0, 12);
    const repeat = (this.repeats.get(digest) ?? 0) + 1;
    this.repeats.set(digest, repeat);
    return `${digest}-${repeat}`;
  }
}

function modelOf(yaml: ExactYaml, written: z.output<typeof writtenModel>): NamedModel {
  try {
    return namedModel(written);
  } catch (error) {
    throw yaml.fault(['model'], messageOf(error));
  }
}

export function parseScript(text: string, fileName: string): Script {
  if (Buffer.byteLength(text) > LARGEST_SCRIPT) throw tooLarge(fileName);
  const yaml = new ExactYaml(text, fileName);
  const value = yaml.read(isJson);
  if (!isRecord(value) || value.porthole !== 'script')
    throw new Failure('input', `${fileName} is not a Porthole script: it lacks the line "porthole: script".`);
  if (Number(value.format) > SCRIPT_FORMAT)
    throw new Failure(
      'storage',
      `${fileName} has format ${Number(value.format)}, and this Porthole reads up to ${SCRIPT_FORMAT}.`,
      {
        hint: 'Update Porthole.',
      },
    );
  if (Number(value.format) !== SCRIPT_FORMAT)
    throw yaml.fault(['format'], `A script needs "format: ${SCRIPT_FORMAT}".`);
  const parsed = writtenScript.safeParse(value);
  if (!parsed.success) throw faultOf(yaml, parsed.error.issues[0] as z.core.$ZodIssue);
  const { title, hide = [], model, servers = {}, steps = [] } = parsed.data;
  // An object puts names that are numbers first, and the default server is the first one written.
  const reader = new StepReader(
    yaml,
    yaml.keysOf('servers').filter((server) => Object.hasOwn(servers, server)),
    model !== undefined,
  );
  return {
    title: title || 'Untitled script',
    hide,
    model: model && modelOf(yaml, model),
    servers,
    steps: steps.map((step, index) => reader.read(step, index)),
  };
}

function tooLarge(fileName: string): Failure {
  return new Failure('input', `${fileName} is larger than a script may be (${formatSize(LARGEST_SCRIPT)}).`);
}

export function readScriptText(path: string): string {
  let bytes: Buffer | undefined;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size <= LARGEST_SCRIPT) bytes = readFileSync(path);
  } catch (error) {
    throw new Failure('storage', `${path} cannot be read: ${messageOf(error)}`);
  }
  if (!bytes) throw tooLarge(path);
  try {
    return decodeText(bytes);
  } catch {
    throw new Failure('storage', `${path} is not UTF-8 text.`, { hint: 'Save it as UTF-8.' });
  }
}
