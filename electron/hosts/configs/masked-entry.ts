// A host's entry as it is written, with its secrets masked where they stand.
import { placeholderFor } from '../../../shared/entries.ts';
import type { Profile } from '../../../shared/profile.ts';
import type { Machine } from '../../environment/machine.ts';
import { Masker } from '../../secrets/masker.ts';
import { type Finding, replaceFindings } from '../../secrets/secret-rules.ts';
import { mapProfileTexts } from '../../storage/profile-texts.ts';
import { copiedSecrets, SHORTEST_COPY } from './entry-secrets.ts';
import type { PlannedImport } from './importing.ts';

/** The entry's own texts, with its host's references untranslated. */
export function writtenEntry({ server, lifted }: PlannedImport): Profile {
  const { command, workingDirectory, endpoint } = server;
  return {
    ...lifted,
    command,
    arguments: server.arguments,
    workingDirectory,
    endpoint,
    oauth: server.oauth?.settings,
    additionalHeaders: server.headers.flatMap(({ name, value }) => (value === null ? [] : { name, value })),
    environment: { ...lifted.environment, variables: server.variables },
  };
}

/** The `x` of each `${NAME:-x}`. */
function defaultsIn(text: string): Finding[] {
  return Array.from(text.matchAll(/(?<=:-)[^{}]{1,4096}(?=\})/g), ({ 0: value, index }) => ({
    kind: 'default',
    value,
    at: index,
  }));
}

export function maskedEntry(plan: PlannedImport, machine: Machine): Profile {
  const secrets = [...plan.secrets, ...copiedSecrets(plan.server, machine)].map(([name, value]) => ({ name, value }));
  const copies = new Masker(secrets.filter(({ value }) => value.length >= SHORTEST_COPY));
  const longestFirst = secrets.toSorted((a, b) => b.value.length - a.value.length);
  // A secret's place may hold a reference instead, which stays.
  const maskPlace = (name: string, held: string): string => {
    const own =
      plan.secrets.get(name) === held ? name : secrets.find(({ value }) => `:${value}`.endsWith(`:${held}`))?.name;
    const inside = longestFirst.find(({ value }) => held.includes(value));
    if (own !== undefined) return placeholderFor(own);
    return inside
      ? held
          .split(inside.value)
          .map((rest) => rest && maskPlace(name, rest))
          .join(placeholderFor(inside.name))
      : held;
  };
  return mapProfileTexts(writtenEntry(plan), ({ text, judge }) => {
    const { name, findings } = judge();
    return copies.mask(replaceFindings(text, [...findings, ...defaultsIn(text)], (held) => maskPlace(name, held)));
  });
}
