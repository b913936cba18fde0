// Bounded views of a value of any size. The rest is fetched as the user asks for it.
import { oneLine } from '../format.ts';
import type { JsonNode } from '../json.ts';
import { type Outline, OUTLINE_PAGE, TEXT_PAGE, type TextPage } from '../traffic.ts';

const NODES_AT_ONCE = 200;
const DEEPEST = 8;
const LONGEST_PREVIEW = 400;
const CONTAINER_GLANCE = 160;
const LONGEST_GLANCE = 1000;

/** `within` is the path of strings whose content holds `root`. */
export function outlineOf(root: JsonNode, within: number[], from = 0): Outline {
  const describe = (node: JsonNode): Outline => {
    const outline: Outline = {
      key: typeof node.key === 'string' ? node.key.slice(0, LONGEST_PREVIEW) : node.key,
      type: node.type,
      at: [...within, node.start],
    };
    if (node.isContainer) return { ...outline, glance: oneLine(node.preview(CONTAINER_GLANCE)) };
    const text = node.preview(LONGEST_PREVIEW + 1);
    return { ...outline, text: text.slice(0, LONGEST_PREVIEW), clipped: text.length > LONGEST_PREVIEW };
  };
  const top = { ...describe(root), long: root.end - root.start > LONGEST_GLANCE };
  // Breadth first, so that the budget goes to the upper levels.
  const queue: { node: JsonNode; outline: Outline; depth: number }[] = [{ node: root, outline: top, depth: 0 }];
  for (const { node, outline, depth } of queue) {
    if (outline.text !== undefined) continue;
    outline.count = node.count;
    const due = Math.min(outline.count, OUTLINE_PAGE);
    if (node !== root && (depth === DEEPEST || queue.length + due > NODES_AT_ONCE)) continue;
    outline.children = [];
    for (const child of node.children(node === root ? from : 0)) {
      const described = describe(child);
      queue.push({ node: child, outline: described, depth: depth + 1 });
      if (outline.children.push(described) === OUTLINE_PAGE) break;
    }
  }
  return top;
}

export const pagesIn = (length: number): number => Math.max(1, Math.ceil(length / TEXT_PAGE));

export function pageOf(text: string, wanted: number): TextPage {
  const pages = pagesIn(text.length);
  const page = Math.min(wanted, pages - 1);
  // A page never ends between the halves of a surrogate pair.
  const boundary = (at: number): number => (/[\udc00-\udfff]/.test(text.charAt(at)) && at > 0 ? at + 1 : at);
  return { text: text.slice(boundary(page * TEXT_PAGE), boundary((page + 1) * TEXT_PAGE)), page, pages };
}
