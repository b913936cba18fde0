// The `${input:ID}` references of a profile, which the user answers before a launch.
import type { ConfigInput } from '../../../shared/origin.ts';
import type { Profile } from '../../../shared/profile.ts';
import { REFERENCE } from '../../environment/references.ts';
import { mapProfileTexts, referencesIn } from '../../storage/profile-texts.ts';

export function namesReferredTo(profile: Profile, source: string): string[] {
  const names = new Set<string>();
  mapProfileTexts(profile, ({ text, transport }) => {
    for (const reference of transport === profile.transport ? referencesIn(text) : [])
      if (reference.source === source) names.add(reference.name);
    return text;
  });
  return [...names];
}

export function openInputs(profile: Profile): ConfigInput[] {
  return namesReferredTo(profile, 'input').map(
    (id) => profile.origin?.inputs.find((input) => input.id === id) ?? { id },
  );
}

/** Puts text in place of the references of one kind for which `valueOf` has some. */
export function fillReferences(profile: Profile, kind: string, valueOf: (name: string) => string | undefined): Profile {
  return mapProfileTexts(profile, ({ text }) =>
    text.replace(REFERENCE, (whole, escaped: string, source: string, name: string) =>
      escaped || source !== kind ? whole : (valueOf(name) ?? whole),
    ),
  );
}
