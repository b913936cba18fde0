// URI templates (RFC 6570), for variables that are typed as text.

const EXPRESSION = /\{([+#./;?&]?)([^{}]*)\}/g;
const VARIABLE = /^(.*?)(?::([1-9]\d{0,3})|(\*))?$/s;

interface Operator {
  first: string;
  between: string;
  /** Present where values go with their names: what follows a name whose value is empty. */
  ifEmpty?: string;
  reserved?: boolean;
}

const SIMPLE: Operator = { first: '', between: ',' };
const OPERATORS: Record<string, Operator> = {
  '+': { ...SIMPLE, reserved: true },
  '#': { first: '#', between: ',', reserved: true },
  '.': { first: '.', between: '.' },
  '/': { first: '/', between: '/' },
  ';': { first: ';', between: ';', ifEmpty: '' },
  '?': { first: '?', between: '&', ifEmpty: '=' },
  '&': { first: '&', between: '&', ifEmpty: '=' },
};

export interface TemplateVariable {
  name: string;
  /** Without it the URI would have a hole, rather than merely one part fewer. */
  required: boolean;
  /** Takes a list, with commas between its items. */
  list: boolean;
}

function specsOf(expression: string): { name: string; length?: number; list: boolean }[] {
  return expression.split(',').flatMap((spec) => {
    const [, name, length, star] = VARIABLE.exec(spec.trim()) ?? [];
    return name ? { name, length: length ? Number(length) : undefined, list: star !== undefined } : [];
  });
}

function encode(value: string, reserved = false): string {
  const unsafe = reserved ? /%(?![\da-fA-F]{2})|[^\w.~:/?#[\]@!$&'()*+,;=%-]/gu : /[^\w.~-]/gu;
  return value.replace(unsafe, (character) =>
    character.length === 1 && /[!'()*]/.test(character)
      ? `%${character.charCodeAt(0).toString(16).toUpperCase()}`
      : encodeURIComponent(character.replace(/\p{Cs}/u, '\ufffd')),
  );
}

export function templateVariables(template: string): TemplateVariable[] {
  const variables = new Map<string, TemplateVariable>();
  for (const [, operator = '', expression = ''] of template.matchAll(EXPRESSION))
    for (const { name, list } of specsOf(expression))
      variables.set(name, { name, list, required: ['', '+'].includes(operator) || !!variables.get(name)?.required });
  return [...variables.values()];
}

/** `write` is given each value as the URI would have it, and may put something else in its place. */
export function expandTemplate(
  template: string,
  values: ReadonlyMap<string, string>,
  write = (_name: string, encoded: string): string => encoded,
): string {
  return template.replace(EXPRESSION, (_, symbol: string, expression: string) => {
    const { first, between, ifEmpty, reserved } = OPERATORS[symbol] ?? SIMPLE;
    const parts = specsOf(expression).flatMap(({ name, length, list }) => {
      const value = values.get(name);
      if (value === undefined) return [];
      return (list ? value.split(',') : [Array.from(value).slice(0, length).join('')]).map((item) => {
        const written = write(name, encode(item, reserved));
        return ifEmpty === undefined ? written : name + (item ? `=${written}` : ifEmpty);
      });
    });
    return parts.length > 0 ? first + parts.join(between) : '';
  });
}
