// The skills extension: a skill's files are resources, which count only if they match the skill's entry.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { SkillCheck } from '../../shared/catalog.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { isRecord } from '../../shared/json.ts';
import type { Reply, RequestOptions } from './peer.ts';
import { LISTS, type Session } from './session.ts';

const FRONTMATTER = /^---\r?\n(.*?)^---[ \t]*\r?$/ms;

type Skill = Record<string, unknown>;

function unverified(uri: string, why: string): Failure {
  return new Failure('protocol', `${uri} failed verification: ${why}.`, {
    hint: 'A host must not load it. If the skill has just changed, list the skills again.',
  });
}

const rootOf = ({ uri }: Skill): string => String(uri).replace(/[^/]*$/, '');

/** Servers differ in what they percent-encode. */
function canonical(uri: unknown): string {
  return String(uri).replace(/%[2-7][\da-f]/gi, (escape) =>
    /%2[5f]/i.test(escape) ? escape : decodeURIComponent(escape),
  );
}

async function checkFrontmatter(uri: string, bytes: Buffer, listed: unknown): Promise<void> {
  const block = FRONTMATTER.exec(new TextDecoder().decode(bytes));
  if (block?.index !== 0) throw unverified(uri, 'it does not begin with frontmatter');
  const { parse } = await import('yaml');
  let parsed: unknown;
  try {
    parsed = parse(block[1] ?? '', { logLevel: 'error' });
  } catch (error) {
    throw unverified(uri, `its frontmatter is not YAML: ${messageOf(error)}`);
  }
  const [found, expected] = [isRecord(parsed) ? parsed : {}, isRecord(listed) ? listed : {}];
  const differing = Object.keys({ ...found, ...expected }).filter(
    (key) => !isDeepStrictEqual(found[key], expected[key]),
  );
  if (differing.length > 0) throw unverified(uri, `its frontmatter differs from the entry in ${differing.join(', ')}`);
}

/** The entry of a skill, listed or not, by the URI of its SKILL.md. */
export async function getSkill(session: Session, uri: string, options?: RequestOptions): Promise<Skill> {
  const { result, text } = await session.request('skills/get', JSON.stringify({ uri }), options);
  if (isRecord(result.skill) && canonical(result.skill.uri) === canonical(uri)) return result.skill;
  throw new Failure('protocol', `skills/get did not return ${uri}.`, { evidence: text });
}

/** `file` is a URI, or a path from the skill's folder. A skill with dynamic files has only its frontmatter checked. */
export async function readSkillFile(
  session: Session,
  skill: Skill,
  file = 'SKILL.md',
  options?: RequestOptions,
): Promise<Reply & { checked: SkillCheck }> {
  const root = rootOf(skill);
  const wanted = /^[a-z][\w+.-]*:/i.test(file) ? file : root + file;
  const same = (item: unknown): item is Skill => isRecord(item) && canonical(item.uri) === canonical(wanted);
  const listed = Array.isArray(skill.resources) ? skill.resources.find(same) : undefined;
  const inside = wanted.startsWith(root) && !canonical(wanted).split('/').includes('..');
  if (!listed && !(skill.resources === 'dynamic' && inside)) throw unverified(wanted, 'it is not a file of the skill');
  const uri = listed ? String(listed.uri) : wanted;
  const reply = await session.request('resources/read', JSON.stringify({ uri }), options);
  const { contents } = reply.result;
  const { text, blob } = (Array.isArray(contents) && contents.length === 1 && contents.find(same)) || {};
  const bytes = typeof text === 'string' ? Buffer.from(text) : typeof blob === 'string' && Buffer.from(blob, 'base64');
  if (!bytes) throw unverified(uri, 'the result does not hold this file alone');
  if (listed && listed.size !== bytes.length)
    throw unverified(uri, `it has ${bytes.length} bytes, and the entry says ${String(listed.size)}`);
  if (listed && listed.digest !== `sha256:${createHash('sha256').update(bytes).digest('hex')}`)
    throw unverified(uri, "its digest is not the entry's");
  if (same(skill)) await checkFrontmatter(uri, bytes, skill.frontmatter);
  return { ...reply, checked: listed ? 'digest' : same(skill) ? 'frontmatter' : 'nothing' };
}

/** The paths in a skill that go on from `typed`. Only the server knows those of a skill with dynamic files. */
export async function skillFiles(
  session: Session,
  skill: Skill,
  typed: string,
  options?: RequestOptions,
): Promise<string[]> {
  const root = rootOf(skill);
  let files = skill.resources;
  if (files === 'dynamic' && session.declares(LISTS.skills.capability, 'directoryRead')) {
    const uri = (root + typed).replace(/\/[^/]*$/, '');
    files = (await session.request('resources/directory/read', JSON.stringify({ uri }), options)).result.resources;
  }
  return (Array.isArray(files) ? files.filter(isRecord) : [])
    .map(({ uri, mimeType }) => String(uri).replace(root, '') + (mimeType === 'inode/directory' ? '/' : ''))
    .filter((path) => path.toLowerCase().startsWith(typed.toLowerCase()));
}
