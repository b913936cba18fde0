// Writes Porthole's references as a host spells them. No secret's value passes through here.
import { type ConfigHost, hostName } from '../../../shared/configs.ts';
import type { ConfigInput } from '../../../shared/origin.ts';
import { REFERENCE, replaceSecretDefaults, withDefault } from '../../environment/references.ts';
import { ANY_REFERENCES, DIALECTS, type ReferenceForm } from './dialects.ts';
import { partsOf } from './templates.ts';

const ENV_FORMS: ReferenceForm[] = ['${X}', '${env:X}', '{env:X}'];
const FILE_FORMS: ReferenceForm[] = ['${file:X}', '{file:X}'];

const spell = (form: ReferenceForm, name: string): string => form.replace('X', () => name);

export class HostReferences {
  /** Values that the user has to supply. */
  readonly needs = new Set<string>();
  /** What the format cannot express. */
  readonly losses = new Set<string>();
  readonly inputs = new Map<string, ConfigInput>();
  private readonly host: string;

  constructor(
    private readonly id: ConfigHost,
    private readonly server: string,
    private readonly declared: ConfigInput[] = [],
    /** Variables of which only a part is secret. The host may have the whole value under the same name. */
    private readonly partlySecret: string[] = [],
  ) {
    this.host = hostName(id);
  }

  text(typed: string, forms = DIALECTS[this.id].references): string {
    const text = this.withoutSecretDefaults(typed);
    const literal = text.replace(REFERENCE, (whole, escaped: string) => (escaped ? whole.slice(1) : ' '));
    const [, mistaken] = partsOf(literal, this.id === 'claude-desktop' ? ANY_REFERENCES : forms);
    if (typeof mistaken === 'object')
      this.losses.add(`${mistaken.written} is meant as text, but may be taken for a reference.`);
    return text.replace(REFERENCE, (whole, escaped: string, source: string, body: string) =>
      escaped ? whole.slice(1) : this.reference(source, body, forms),
    );
  }

  /** For hosts that take a variable by name alone: its name, if the text is nothing but one reference. */
  variableFor(typed: string, mustBe?: string): string | undefined {
    const text = this.withoutSecretDefaults(typed);
    const [match] = text.matchAll(REFERENCE);
    const [whole, escaped, source = '', body = ''] = match ?? [];
    return whole === text && !escaped ? this.variable(source, body, false, mustBe) : undefined;
  }

  private withoutSecretDefaults(text: string): string {
    return replaceSecretDefaults(text, (name) => {
      this.needs.add(`Set ${name} in the environment of ${this.host}. Its default is a secret, and is left out.`);
      return `\${env:${name}}`;
    });
  }

  private nameFor(source: string, body: string): string {
    if (source === 'env') return withDefault(body)[0];
    if (this.partlySecret.includes(body)) return `${body}_SECRET`;
    if (/^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(body)) return body;
    const own = /^authorization$/i.test(body) ? 'token' : (body.split(/[\\/]/).at(-1) ?? '');
    return `${this.server} ${own}`
      .toUpperCase()
      .replace(/[^A-Z\d]+/g, '_')
      .replace(/^[\d_]+|_$/g, '');
  }

  private variable(source: string, body: string, takesDefault: boolean, name = this.nameFor(source, body)): string {
    const [own, fallback] = withDefault(body);
    const where = this.id === 'goose' ? "Goose's secrets" : `the environment of ${this.host}`;
    const secret = this.partlySecret.includes(body) ? `the secret part of ${body}` : `the secret ${body}`;
    const what = { secret, file: `the content of ${body}`, env: `the value of ${own}` }[source];
    if (source !== 'env' || name !== own) this.needs.add(`Set ${name} in ${where} to ${what ?? `your ${body}`}.`);
    if (source === 'file' || source === 'input')
      this.losses.add(`${this.host} cannot ${source === 'file' ? 'read a value from a file' : 'ask for a value'}.`);
    if (source !== 'env' || fallback === undefined) return name;
    const isOptional = body === `${own}?`;
    if (isOptional ? this.id === 'codex' : fallback === '' && DIALECTS[this.id].unset === 'empty') return name;
    if (isOptional) this.losses.add(`${this.host} cannot leave out what refers to ${own} when that is not set.`);
    if (takesDefault) return `${own}:-${fallback}`;
    if (isOptional) return name;
    this.losses.add(`${this.host} has no default for a variable, so ${name} must be set.`);
    return name;
  }

  private reference(source: string, body: string, forms: ReferenceForm[]): string {
    if (source === 'input' && /^workspaceFolder(Basename)?$/.test(body) && forms.includes('${place}'))
      return `\${${body}}`;
    if ((source === 'secret' || source === 'input') && forms.includes('${input:X}')) {
      const known = this.declared.find(({ id }) => id === body);
      const id = known || source === 'input' ? body : this.nameFor(source, body);
      this.inputs.set(id, known ?? { id, description: `${body} for ${this.server}`, secret: source === 'secret' });
      return `\${input:${id}}`;
    }
    const fileForm = source === 'file' && FILE_FORMS.find((form) => forms.includes(form));
    if (fileForm) return spell(fileForm, body);
    const form = ENV_FORMS.find((one) => forms.includes(one));
    if (form) return spell(form, this.variable(source, body, form === '${X}' && this.id !== 'goose'));
    const placeholder = `<YOUR_${this.nameFor(source, body).replace(/\W/g, '_')}>`;
    this.losses.add(`${this.host} is not known to resolve references here.`);
    this.needs.add(`Replace ${placeholder} with its value, which the file will then hold as plain text.`);
    return placeholder;
  }
}
