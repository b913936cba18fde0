import { placeholderFor } from '../../shared/entries.ts';
import { expandTemplate } from '../../shared/uri-template.ts';
import type { Masker } from './masker.ts';

/**
 * Fills in a template, with a placeholder for each variable that `masker` knows as a secret.
 * In the finished URI, a short or common one could no longer be found.
 */
export function expandMasked(template: string, values: ReadonlyMap<string, string>, masker: Masker): string {
  return expandTemplate(template, values, (variable, written) => {
    const value = values.get(variable) ?? '';
    const [name, typed] = [masker.nameOf(value), JSON.stringify({ [variable]: value })];
    if (name === undefined || written === '' || masker.maskJson(typed) === typed) return written;
    if (written !== value) masker.learn([{ name: `${name}_encoded`, value: written, role: 'quiet', wasSent: true }]);
    return placeholderFor(masker.nameOf(written) ?? name);
  });
}
