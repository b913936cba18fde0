// What Porthole can offer a server as a client. The user chooses which of these are advertised.

export const CLIENT_CAPABILITIES = ['elicitation', 'url-elicitation', 'sampling', 'roots', 'tasks', 'apps'] as const;
export type ClientCapability = (typeof CLIENT_CAPABILITIES)[number];

/** Without a choice, everything is advertised, except roots while there are none: some servers obey an empty list. */
export function advertised({ capabilities, roots }: { capabilities?: string[]; roots?: string[] }): ClientCapability[] {
  return CLIENT_CAPABILITIES.filter(
    (name) => capabilities?.includes(name) ?? (name !== 'roots' || roots?.some(Boolean)),
  );
}
