// `electron . open …`, at start or from a second launch.
import { resolve } from 'node:path';
import { Auditor } from '../audit/auditor.ts';
import { parseInvocation, SCRIPT_NAME } from '../cli/arguments.ts';
import { namesTarget, profileFor } from '../cli/target.ts';
import { refuseUnconfined } from '../connections/refusals.ts';
import { refusedRoutes } from '../storage/refused-routes.ts';
import type { Parent, SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Machine } from '../environment/machine.ts';
import { launchEnvironment } from '../environment/launch-environment.ts';

const RUNTIME_SWITCH =
  /^--(no-sandbox|disable-|enable-|inspect|remote-debugging-|user-data-dir|ozone-|force-|password-store|lang=|js-flags)/;

/** The arguments from `open` on, without those meant for Chromium. */
export function ownArguments(argv: string[]): string[] {
  const args = argv.includes('open') ? argv.slice(argv.indexOf('open')) : [];
  const dashes = args.includes('--') ? args.indexOf('--') : args.length;
  return args.filter((arg, index) => index >= dashes || !RUNTIME_SWITCH.test(arg));
}

export async function parentFor(machine: Machine): Promise<Parent> {
  return { ...machine, ...(await launchEnvironment(machine)) };
}

/** Flags beside `--server` make a copy of the saved server, with the same secrets. */
async function inheritRefusals(workspace: Workspace, copy: SavedServer, originalId: string): Promise<void> {
  const refused = refusedRoutes(workspace.services.dataFolder, originalId, (message) => workspace.notify(message));
  const auditor = new Auditor(workspace);
  for (const { name, host } of refused) await auditor.answer(copy, { name, host }, false);
  if (!copy.profile.sandbox?.confined) refuseUnconfined(refused);
}

export async function openFromCommandLine(
  workspace: Workspace,
  args: string[],
  parent: Promise<Parent>,
): Promise<void> {
  try {
    const invocation = parseInvocation(args);
    const { cwd } = await parent;
    if (invocation.operand !== undefined) {
      const path = resolve(cwd, invocation.operand);
      if (SCRIPT_NAME.test(path)) return workspace.show('script-file', path);
      return workspace.show('capture', workspace.services.captures.addFile(path));
    }
    if (!namesTarget(invocation)) return;
    if (invocation.flags.server !== undefined)
      invocation.configured = await (await import('../cli/configured.ts')).configuredServer(invocation, await parent);
    const profile = profileFor(invocation, cwd, () => workspace.state.servers.map((server) => server.profile));
    // The folder is saved with a typed command, since its relative paths must keep their meaning.
    const server = await workspace.add(invocation.program ? { workingDirectory: cwd, ...profile } : profile, parent);
    workspace.show('server', server.profile.id);
    if (server.profile.id !== profile.id) await inheritRefusals(workspace, server, profile.id);
    const { capture } = invocation.flags;
    if (capture !== undefined) await server.recordTo(resolve(cwd, capture));
    await server.connect();
  } catch (error) {
    workspace.notifyOf(error);
  }
}
