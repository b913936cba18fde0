// Taps and diagnoses in the window.
import { entryKey, type ConfigChange, type EntryPlace } from '../../shared/configs.ts';
import type { Diagnosis } from '../../shared/diagnosis.ts';
import { asFailure, Failure, toProblem } from '../../shared/failure.ts';
import type { DiagnosisRequest, EntryLaunches, LaunchesRequest } from '../../shared/requests/tap.ts';
import { Job } from '../base/job.ts';
import { homeOf } from '../environment/paths.ts';
import { Masker } from '../secrets/masker.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { PlannedChange } from './config-change.ts';
import { openInputs } from './configs/inputs.ts';
import { locate, readConfigFile } from './configs/locations.ts';
import type { ConfigServer } from './configs/read-config.ts';
import { profileOf } from './configs/settings.ts';
import { diagnose } from './diagnose.ts';
import { compare } from './differences.ts';
import { lastTappedLaunch, launchesOf, type LaunchSetup } from './launches.ts';
import { planTap, planUntap } from './tapping.ts';

const outdated = (): Failure => new Failure('state', 'The config has changed since this was shown. Look at it again.');

export class Troubleshooter {
  private readonly job = new Job<string>(() => this.workspace.services.announce('diagnosisChanged'));
  private fix: PlannedChange | undefined;

  constructor(private readonly workspace: Workspace) {
    workspace.onClose(() => this.stop());
  }

  get step(): string {
    return this.job.progress ?? '';
  }

  async previewTap(place: EntryPlace): Promise<ConfigChange & { undoes: boolean }> {
    const server = await this.entryAt(place);
    return { ...(await this.planTap(server)).shown, undoes: server.tapped };
  }

  async changeTap(place: EntryPlace, token: string): Promise<void> {
    await this.apply(await this.planTap(await this.entryAt(place)), token);
  }

  async applyFix(token: string): Promise<void> {
    await this.apply(this.fix, token);
    this.fix = undefined;
  }

  async compare(request: LaunchesRequest): Promise<EntryLaunches> {
    const setup = await this.setupFor(request, true);
    const { server, machine, masker, answers } = setup;
    const inputs = openInputs(profileOf(server, machine, { verbatim: true }));
    for (const { id } of inputs) if (!answers.has(id)) answers.set(id, `<${id}>`);
    const about = { name: server.name, isTapped: server.tapped, inputs };
    try {
      return { ...about, comparison: compare(setup, launchesOf(setup)) };
    } catch (error) {
      return { ...about, problem: toProblem(error, masker.mask) };
    }
  }

  async diagnose(request: DiagnosisRequest): Promise<Diagnosis | undefined> {
    const setup = await this.setupFor(request, request.realSecrets);
    try {
      const found = await this.job.run((signal, onStep) =>
        diagnose({ ...setup, calls: request.calls, signal, onStep }),
      );
      if (found) this.fix = found.change;
      return found?.diagnosis;
    } catch (error) {
      throw new Failure(asFailure(error).code, setup.masker.mask(asFailure(error).message));
    }
  }

  stop(): Promise<void> {
    return this.job.stop();
  }

  private async apply(change: PlannedChange | undefined, token: string): Promise<void> {
    if (change?.shown.token !== token) throw outdated();
    await change.apply();
    this.workspace.services.announce('configsChanged');
  }

  private async entryAt(place: EntryPlace): Promise<ConfigServer> {
    const { servers } = await readConfigFile(locate(place.file, await this.workspace.parent));
    const server = servers.find((one) => entryKey(one) === entryKey(place));
    if (!server) throw new Failure('state', `${place.file} no longer has the server "${place.path.at(-1)}".`);
    return server;
  }

  private async planTap(server: ConfigServer): Promise<PlannedChange> {
    const { dataFolder, programFolder } = this.workspace.services;
    const machine = await this.workspace.parent;
    return server.tapped ? planUntap(server, machine) : planTap(server, { machine, dataFolder, programFolder });
  }

  private async setupFor({ folder, answers, ...place }: LaunchesRequest, realSecrets: boolean): Promise<LaunchSetup> {
    const server = await this.entryAt(place);
    const parent = await this.workspace.parent;
    // From the desktop, the app starts in the root folder, where no terminal does.
    const machine = { ...parent, cwd: parent.cwd === '/' ? homeOf(parent) : parent.cwd };
    const hidden = answers.filter(
      ([id, value]) => value && server.inputs.some((input) => input.id === id && input.secret),
    );
    return {
      server,
      machine,
      folder,
      realSecrets,
      masker: new Masker(hidden.map(([name, value]) => ({ name, value }))),
      answers: new Map(answers),
      tapped: await lastTappedLaunch(server, this.workspace.services.dataFolder),
    };
  }
}
