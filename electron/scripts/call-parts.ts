// A request, in the terms of the step that would send it.
import { JsonNode } from '../../shared/json.ts';
import { STEP_METHODS, type StepKind } from '../../shared/scripts.ts';
import { ownParams } from '../capture/as-command.ts';

export function partsOfCall(
  method: string,
  params: JsonNode,
): { kind: StepKind; subject: string; json: string; meta?: string } {
  const kind = (Object.keys(STEP_METHODS) as StepKind[]).find((known) => STEP_METHODS[known] === method);
  const subject = params.get(kind === 'read' ? 'uri' : 'name')?.string;
  if (!kind || !subject) return { kind: 'request', subject: method, json: params.raw };
  const meta = kind === 'call' ? JsonNode.of(ownParams(params)).get('_meta')?.raw : undefined;
  return { kind, subject, json: params.get('arguments')?.raw ?? '{}', meta };
}
