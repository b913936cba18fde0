// Changes to a profile, apart from its schema so that the window need not load zod.
import type { TypedVariable } from './profile.ts';
import type { SandboxPolicy } from './sandbox-policy.ts';

/** Withheld from the server, with its value kept. */
export function switchedOff(typed: TypedVariable): TypedVariable {
  return typed.value === null ? typed : { name: typed.name, value: null, keptValue: typed.value };
}

function joined<Item>(had: Item[] = [], more: Item[] = []): Item[] {
  return [...new Map([...had, ...more].map((item) => [JSON.stringify(item), item])).values()];
}

/** Confines a server, and adds to what its policy already grants. */
export function confinedTo<Server extends { sandbox?: SandboxPolicy }>(
  profile: Server,
  grants: Partial<Omit<SandboxPolicy, 'confined'>>,
): Server & { sandbox: SandboxPolicy } {
  const { sandbox } = profile;
  const secretHosts = grants.secretHosts?.map(({ name, host }) => ({ name, host }));
  return {
    ...profile,
    sandbox: {
      ...sandbox,
      confined: true,
      allowHosts: joined(sandbox?.allowHosts, grants.allowHosts),
      secretHosts: joined(sandbox?.secretHosts, secretHosts),
      mounts: joined(sandbox?.mounts, grants.mounts),
    },
  };
}
