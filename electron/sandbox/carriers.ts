// Finds the secrets in what a sandbox saw.
import type { Sighting } from '../../shared/entries.ts';
import type { Observation } from '../../shared/observations.ts';
import { fileOf } from '../../shared/sandbox-policy.ts';
import type { Masker } from '../secrets/masker.ts';

const REGISTRY_CREDENTIALS = /(\.npmrc|\.pypirc|\.netrc|^NPM_TOKEN)$/;

/** A part of an observation that may hold a secret. */
export interface Carrier {
  place: string;
  text: string;
}

export function carriersOf(seen: Observation): Carrier[] {
  switch (seen.kind) {
    case 'lookup':
      // A name's labels are short, so a secret is spread over several.
      return [seen.name, seen.name.replaceAll('.', '')].map((text) => ({ place: 'DNS name', text }));
    case 'request':
      return [
        { place: 'address', text: `${seen.method} ${seen.url}` },
        { place: 'header', text: seen.headers.map(([name, value]) => `${name}: ${value}`).join('\n') },
        { place: 'body', text: seen.body },
      ];
    case 'bytes':
      return [{ place: 'raw bytes', text: seen.text }];
    case 'write':
      return [
        { place: 'file', text: seen.text ?? '' },
        { place: 'file name', text: seen.path },
      ];
    case 'program':
      return [{ place: 'argument', text: seen.arguments.join(' ') }];
    default:
      return [];
  }
}

export interface Carried extends Sighting {
  carrier: Carrier;
}

/** Each secret once, by the first part that holds it. */
export function secretsCarried(seen: Observation, masker: Masker): Carried[] {
  const found = new Map<string, Carried>();
  for (const carrier of carriersOf(seen)) {
    const recased = seen.kind === 'lookup' ? masker.inLowerCase().sightingsIn(carrier.text.toLowerCase()) : [];
    for (const sighting of [...masker.sightingsIn(carrier.text), ...recased])
      if (!found.has(sighting.variable)) found.set(sighting.variable, { ...sighting, carrier });
  }
  return [...found.values()];
}

/** Whether it is what a launcher signs in to its registry with. */
export const isLaunchersOwn = ({ byLauncher }: Observation, { variable }: Sighting): boolean =>
  byLauncher === true && REGISTRY_CREDENTIALS.test(fileOf(variable));
