// Reads an input as a tolerant server does. What is valid after that may be accepted without a finding.
import { type JsonNode, jsonObject } from '../../shared/json.ts';
import type { Shape } from '../../shared/schema/shape.ts';
import { shapeWithin } from '../trials/varied-inputs.ts';

const DEEPEST = 32;

/** Unknown members are dropped, null stands for an absent one, and defaults fill the gaps. */
function members(node: JsonNode, shape: Shape, depth: number): string {
  const kept = new Map<string, string>();
  for (const { name, required, shape: inner } of shape.fields)
    if (required && inner.defaultValue) kept.set(name, inner.defaultValue);
  for (const [name, member] of node.members) {
    const inner = shapeWithin(shape, name) ?? (shape.kind === 'object' && shape.isOpen ? shape.rest : undefined);
    const isNeeded = !kept.has(name) && shape.fields.some((field) => field.name === name && field.required);
    if (inner && (member.type !== 'null' || isNeeded)) kept.set(name, asTolerated(member, inner, depth + 1));
  }
  return jsonObject(kept);
}

/** Scalars are converted as JavaScript converts them, which is the widest of the usual ways. */
export function asTolerated(node: JsonNode, shape: Shape, depth = 0): string {
  if (depth > DEEPEST || (node.type === 'null' && shape.nullable)) return node.raw;
  const value = (): unknown => JSON.parse(node.raw);
  switch (shape.kind) {
    case 'string':
      return node.type === 'string' ? node.raw : JSON.stringify(String(value()));
    case 'boolean':
      return String(Boolean(value()));
    case 'integer':
    case 'number':
      return node.type !== 'number' && Number.isFinite(Number(value())) ? String(Number(value())) : node.raw;
    case 'choice':
      return shape.choices.find(({ json }) => String(JSON.parse(json)) === String(value()))?.json ?? node.raw;
    case 'array': {
      const items = node.type === 'array' ? node.items : node.type === 'null' ? [] : [node];
      return `[${items.map((item, index) => asTolerated(item, shape.positions[index] ?? shape.rest, depth + 1)).join(',')}]`;
    }
    case 'object':
      return node.type === 'object' ? members(node, shape, depth) : node.raw;
    case 'union': {
      if (node.type === 'object') return members(node, shape, depth);
      const alike = shape.branches.find(({ kind }) => kind.replace('integer', 'number') === node.type);
      const branch = alike ?? shape.branches[0];
      return branch ? asTolerated(node, branch, depth + 1) : node.raw;
    }
    default:
      return node.raw;
  }
}
