// Changes to a script's text that keep its comments, its order and its digits.
import { isMap, isScalar, isSeq, type Node, type YAMLMap, type YAMLSeq } from 'yaml';
import { Failure } from '../../shared/failure.ts';
import { JsonNode } from '../../shared/json.ts';
import { ExactYaml, yamlOf } from './exact-yaml.ts';
import { type Relocation, relocateServers } from './script-paths.ts';

export function emptyScript(title: string): string {
  return `porthole: script\nformat: 1\ntitle: ${JSON.stringify(title)}\n`;
}

const nodeOf = (json: string): Node => yamlOf(JsonNode.of(json));

/** Null removes the key. A new key goes before `before`, if that is there. */
function put(map: YAMLMap, key: string, json: string | null, before: string[] = []): void {
  if (json === null) return void map.delete(key);
  const [old, node] = [map.get(key, true) as Node | undefined, nodeOf(json)];
  map.set(key, Object.assign(node, { comment: old?.comment, commentBefore: old?.commentBefore }));
  const at = map.items.findIndex((pair) => isScalar(pair.key) && before.includes(String(pair.key.value)));
  if (!old && at !== -1) map.items.splice(at, 0, ...map.items.splice(-1));
}

export class ScriptDraft {
  private readonly yaml: ExactYaml;

  /** `original` is a valid script. */
  constructor(private readonly original: string) {
    this.yaml = new ExactYaml(original, 'The script');
  }

  get text(): string {
    const text = this.yaml.document.toString({ lineWidth: 0, flowCollectionPadding: false });
    return this.original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
  }

  set(key: string, json: string | null): void {
    put(this.root, key, json, ['servers', 'steps']);
  }

  addServer(name: string, json: string): void {
    if (!isMap(this.root.get('servers'))) put(this.root, 'servers', '{}', ['steps']);
    put(this.root.get('servers') as YAMLMap, name, json);
  }

  /** Without `index`, at the end. */
  addStep(json: string, index?: number): void {
    const { steps } = this;
    steps.flow &&= steps.items.length > 0;
    steps.add(Object.assign(nodeOf(json), { spaceBefore: steps.items.length > 0 && !steps.flow }));
    if (index !== undefined) this.moveStep(steps.items.length - 1, index);
  }

  setInStep(index: number, key: string, json: string | null): void {
    const step = this.steps.items[index];
    if (!isMap(step)) throw new Failure('input', `Step ${index + 1} is an alias, and can be changed only in the file.`);
    put(
      step,
      key,
      json,
      ['title', 'note', 'speakerNotes', 'id'].includes(key)
        ? ['server', 'call', 'read', 'prompt', 'request', 'ask', 'app']
        : ['expect'],
    );
  }

  /** Without `to`, removes the step. A comment goes with its step, and the blank lines stay where they are. */
  moveStep(index: number, to?: number): void {
    const { steps } = this;
    const items = steps.items as Node[];
    const spaces = items.map(({ spaceBefore }) => spaceBefore);
    // The library gives the comment above the first step to the list.
    if (items[0] && steps.commentBefore)
      [items[0].commentBefore, steps.commentBefore] = [steps.commentBefore, undefined];
    const moved = items.splice(index, 1);
    if (to !== undefined) items.splice(to, 0, ...moved);
    for (const [place, item] of items.entries()) item.spaceBefore = spaces[place];
  }

  /** Respells the paths of every server, or of the one named, so that they lead to the same places. */
  relocate(relocation: Relocation, only?: string): void {
    const servers = this.root.get('servers');
    const chosen = (isMap(servers) ? servers.items : []).filter(
      ({ key }) => only === undefined || String(key) === only,
    );
    relocateServers(this.yaml.document, chosen.map(({ value }) => value).filter(isMap), relocation);
  }

  private get root(): YAMLMap {
    return this.yaml.document.contents as YAMLMap;
  }

  private get steps(): YAMLSeq {
    if (!isSeq(this.root.get('steps'))) put(this.root, 'steps', '[]');
    return this.root.get('steps') as YAMLSeq;
  }
}
