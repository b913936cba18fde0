// What a confined server may reach, as it is saved with the server. Like the rest of a profile, it may be invalid.
import * as z from 'zod';

export const sandboxPolicy = z.object({
  /** Whether ordinary connections are confined. An audit always is, and takes the rest of its policy from here. */
  confined: z.boolean().optional(),
  allowHosts: z.array(z.string()).default([]),
  secretHosts: z.array(z.object({ name: z.string(), host: z.string() })).default([]),
  mounts: z.array(z.string()).default([]),
});

export type SandboxPolicy = z.output<typeof sandboxPolicy>;

function joined<Item>(had: Item[] = [], more: Item[] = []): Item[] {
  return [...new Map([...had, ...more].map((item) => [JSON.stringify(item), item])).values()];
}

/** Confines a server, and adds to what its policy already grants. */
export function confinedTo<Server extends { sandbox?: SandboxPolicy }>(
  profile: Server,
  grants: Partial<Omit<SandboxPolicy, 'confined'>>,
): Server {
  const { sandbox } = profile;
  const secretHosts = grants.secretHosts?.map(({ name, host }) => ({ name, host }));
  return {
    ...profile,
    sandbox: {
      confined: true,
      allowHosts: joined(sandbox?.allowHosts, grants.allowHosts),
      secretHosts: joined(sandbox?.secretHosts, secretHosts),
      mounts: joined(sandbox?.mounts, grants.mounts),
    },
  };
}
