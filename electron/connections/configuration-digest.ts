// Tells whether a server's configuration has changed, without giving any of it away.
import { createHash, createHmac, randomBytes, randomUUID } from 'node:crypto';
import { type Profile, profileSchema } from '../../shared/profile.ts';
import type { Circumstances } from '../../shared/stamp.ts';
import type { LaunchPlan } from './launch-plan.ts';

// A digest that anyone could work out again would let them guess a short secret.
const KEY = randomBytes(16);
const KEY_ID = randomUUID().slice(0, 8);
const DIGEST_LENGTH = 32;

/** Parsing puts the keys in one order. What is left out has no bearing on the server's answers. */
function settingsOf(profile: Profile): object {
  const unrelated = { id: undefined, name: undefined, origin: undefined, logLevel: undefined };
  const reloading = { reload: undefined, reloadPaths: undefined, reloadBuild: undefined };
  return { ...profileSchema.parse(profile), ...unrelated, ...reloading };
}

/** `typed` is the profile that `plan` was made from. */
export function configurationDigests(typed: Profile, plan: LaunchPlan): Circumstances {
  const fromFiles = plan.assignments.filter(({ file }) => file).map(({ name, value }) => [name, value]);
  const secrets = plan.secrets.map(({ value }) => value).filter(Boolean);
  const open = JSON.stringify([settingsOf(typed), fromFiles], (_key, value: unknown) =>
    typeof value === 'string'
      ? secrets.reduce((text, secret) => text.replaceAll(secret, '\0'), value) || undefined
      : value,
  );
  // The demo's address is filled in at launch, and is no setting.
  const whole = JSON.stringify([settingsOf(typed.demo ? typed : plan.profile), fromFiles], (_key, value: unknown) =>
    value === '' ? undefined : value,
  );
  return {
    configuration: createHash('sha256').update(open).digest('hex').slice(0, DIGEST_LENGTH),
    secrets: `${KEY_ID}:${createHmac('sha256', KEY).update(whole).digest('hex').slice(0, DIGEST_LENGTH)}`,
  };
}
