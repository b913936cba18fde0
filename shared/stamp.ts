// What a result came from, and whether that still holds.

/** A server as it is set up, and as it runs. What is absent is not known, or does not apply. */
export interface Circumstances {
  /** A digest of the settings. It is the same after a restart, and no secret goes into it. */
  configuration?: string;
  /** `KEY_ID:DIGEST` of the settings with their secrets. The key is never stored, so it compares only within one run of the app. */
  secrets?: string;
  /** Names the process or the HTTP session. What launches the server by itself, as an audit does, has none. */
  instance?: string;
}

export interface Stamp extends Circumstances {
  at: number;
  /** Set by whoever knows which files the result came from, once one of them differs. */
  codeChanged?: boolean;
  /** Likewise, the path of a file that would have counted, and did not exist then. */
  newFile?: string;
}

function differ(then: string | undefined, now: string | undefined): boolean {
  return then !== undefined && now !== undefined && then !== now;
}

/** Why something with this stamp no longer speaks for the server, if that is so. */
export function whyOld(stamp: Stamp, now: Circumstances): string | undefined {
  if (differ(stamp.configuration, now.configuration)) return "The server's settings have changed since.";
  if (stamp.codeChanged) return "The server's code, or a file that it read, has changed since.";
  if (stamp.newFile) return `${stamp.newFile} has been created since, within the server's reach.`;
  const sameKey = stamp.secrets?.split(':')[0] === now.secrets?.split(':')[0];
  if (sameKey && differ(stamp.secrets, now.secrets)) return 'A secret or a variable of the server has changed since.';
  if (stamp.instance === undefined || stamp.instance === now.instance) return undefined;
  return now.instance === undefined
    ? 'The connection that it came from has ended.'
    : 'The server has been restarted or reconnected since.';
}
