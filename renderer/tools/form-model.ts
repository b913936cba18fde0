// The form's values, and their way to and from JSON text.
import { JsonNode, jsonObject } from '../../shared/json.ts';
import { encodeJson, type Encoded, encodeTyped, type Field, untypedField } from '../../shared/tool-arguments.ts';

/** What was typed for a field. With `raw` it is JSON; otherwise the field's type says how to read it. */
export interface FieldValue {
  text: string;
  raw: boolean;
}

export type FormValues = ReadonlyMap<string, FieldValue>;

/** The schema's fields, then any others that came in through the JSON view. */
export function shownFields(fields: Field[], values: FormValues): Field[] {
  return [
    ...fields,
    ...[...values.keys()].filter((name) => !fields.some((field) => field.name === name)).map(untypedField),
  ];
}

/** What a field sends while it is empty. */
export function blankValue({ required, type, defaultValue }: Field): string | undefined {
  if (!required) return undefined;
  return defaultValue ?? (type === 'string' ? '""' : type === 'boolean' ? 'false' : undefined);
}

function encodeField(field: Field, value: FieldValue | undefined): Encoded | undefined {
  const blank = !value || (field.type === 'string' && !value.raw ? value.text : value.text.trim()) === '';
  if (!blank) return value.raw ? encodeJson(value.text) : encodeTyped(field, value.text);
  const json = blankValue(field);
  return json === undefined ? undefined : { json };
}

/** Text that does not fit its field goes into the JSON as a string, so that switching views loses nothing. */
export function formToJson(fields: Field[], values: FormValues): { json: string; faults: Map<string, string> } {
  const faults = new Map<string, string>();
  const members = shownFields(fields, values).flatMap((field): [string, string][] => {
    const value = values.get(field.name);
    const encoded = encodeField(field, value);
    const fault = encoded ? encoded.fault : field.required && 'is required';
    if (fault) faults.set(field.name, fault);
    return encoded ? [[field.name, encoded.json ?? JSON.stringify(value?.text)]] : [];
  });
  return { json: jsonObject(members), faults };
}

/** `json` is a valid object. */
export function jsonToForm(fields: Field[], json: string): FormValues {
  return new Map(
    Array.from(JsonNode.of(json).members, ([name, node]) => {
      const field = fields.find((candidate) => candidate.name === name) ?? untypedField(name);
      const typed = { text: node.string ?? node.raw, raw: false };
      const fits =
        ['string', 'number', 'integer'].includes(field.type) &&
        node.type !== 'null' &&
        encodeField(field, typed)?.json === (node.type === 'string' ? JSON.stringify(typed.text) : node.raw);
      return [name, fits ? typed : { text: node.raw, raw: true }];
    }),
  );
}
