// `${env:NAME}` reads the parent environment and `${secret:NAME}` the secret store. `$${…}` stays literal.
import type { VariableMap } from './host.ts';

export const REFERENCE = /\$(\$?)\{(env|secret):([^{}]+)\}/g;

export interface ReferenceSources {
  parent: VariableMap;
  secret: (name: string) => string | undefined;
}

export function resolveReferences(
  text: string,
  sources: ReferenceSources,
  onMissing: (message: string) => void,
): string {
  return text.replace(REFERENCE, (whole, escaped: string, source: string, name: string) => {
    if (escaped) return whole.slice(1);
    const value = source === 'env' ? sources.parent.get(name) : sources.secret(name);
    if (value !== undefined) return value;
    onMissing(
      source === 'env'
        ? `${whole} refers to a variable that is not set`
        : `the secret ${name} is not available here; give its value again, or use an \${env:NAME} reference`,
    );
    return whole;
  });
}
