// Calls of everything that a server offers, and answers to its questions, all made up.
import { isRecord } from '../../shared/json.ts';
import { accepted, sampledText } from '../../shared/questions.ts';
import { expandTemplate, templateVariables } from '../../shared/uri-template.ts';
import { type Call, promptCall, resourceCall, toolCall } from '../connections/call.ts';
import type { Answerer } from '../protocol/client-side.ts';
import type { Listed } from '../protocol/session.ts';
import type { Inputs } from './inputs.ts';

export type Offer = 'tools' | 'resources' | 'templates' | 'prompts';

export interface GeneratedCall {
  kind: Offer;
  name: string;
  /** JSON text, or nothing for a resource. */
  input: string;
  call: Call;
}

/** A tool is called with several inputs, since an option may be what makes it leak. */
export function callsFor(kind: Offer, item: Listed, inputs: Inputs): GeneratedCall[] {
  const { value } = item;
  const name = String(kind === 'resources' ? value.uri : kind === 'templates' ? value.uriTemplate : value.name);
  const textsFor = (names: string[]): Map<string, string> => new Map(names.map((key) => [key, inputs.textFor(key)]));
  if (kind === 'tools') {
    const all = inputs.allArgumentsFor(item.exact().get('inputSchema'));
    return all.map((input) => ({ kind, name, input, call: { ...toolCall(name, input), tool: item } }));
  }
  if (kind === 'prompts') {
    const declared: unknown[] = Array.isArray(value.arguments) ? value.arguments : [];
    const names = declared.filter(isRecord).map((argument) => String(argument.name));
    const input = JSON.stringify(Object.fromEntries(textsFor(names)));
    return [{ kind, name, input, call: promptCall(name, input) }];
  }
  const names = templateVariables(name).map((variable) => variable.name);
  return [
    { kind, name, input: '', call: resourceCall(kind === 'templates' ? expandTemplate(name, textsFor(names)) : name) },
  ];
}

/** Says yes to everything, so that the server goes on to do what it asked about. No page is opened. */
export function generatedAnswerer(inputs: Inputs): Answerer {
  return async (question) =>
    question.kind === 'sampling'
      ? sampledText(inputs.textFor('reply'))
      : accepted(question, inputs.argumentsFor(question.params.get('requestedSchema'), 'full'));
}
