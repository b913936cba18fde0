import { Failure } from '../../../shared/failure.ts';
import type { Profile } from '../../../shared/profile.ts';
import type { Stamp } from '../../../shared/stamp.ts';
import type { LineSink } from '../../capture/recorder.ts';
import type { LaunchPlan } from '../../connections/launch-plan.ts';
import { maskedName } from '../../storage/profile-texts.ts';
import type { SavedServer } from '../../workspace/saved-server.ts';
import type { Workspace } from '../../workspace/workspace.ts';

interface OwnRun {
  plan: LaunchPlan;
  sink: LineSink;
  stamp: Stamp;
  signal: AbortSignal;
}

/** For work that may break a server. It gets a process or session and a capture of its own, and ends with the server. */
export function withOwnRun<Value>(
  { services: { demo, captures } }: Workspace,
  server: SavedServer,
  { purpose, profile = server.profile }: { purpose: string; profile?: Profile },
  work: (own: OwnRun) => Promise<Value>,
): Promise<Value | undefined> {
  if (server.activity.isRunning) throw new Failure('state', 'This server is already being examined.');
  return server.activity.run(async (signal) => {
    await demo.prepare(profile);
    const stamp = await server.review();
    const plan = await server.plan({ ...profile, knownSessionId: undefined });
    server.masker.learn(plan.secrets);
    const capture = await captures.create(`${maskedName(profile, server.masker)} (${purpose})`);
    return work({ plan, sink: capture.writer, stamp, signal }).finally(() => captures.finish(capture.id));
  });
}
