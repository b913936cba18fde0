// The pages that the window exports, masked with all that it knows.
import { dirname } from 'node:path';
import { MASKED } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import type { ExportedScript } from '../../shared/requests/sharing.ts';
import { sendingSteps } from '../../shared/scripts.ts';
import type { FilteredView } from '../capture/filtered-view.ts';
import { OpenRehearsal } from '../scripts/open-rehearsal.ts';
import { secretsMaskedIn } from '../scripts/recorded-secrets.ts';
import { bestRehearsal } from '../scripts/script-library.ts';
import type { Rehearsal } from '../scripts/script-records.ts';
import type { ScriptService } from '../scripts/script-service.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { capturePage } from './capture-page.ts';
import type { PageSetup } from './page-file.ts';
import { type PageMasker, pageMaskerFor } from './page-masker.ts';
import { type Rehearsals, scriptPage } from './script-page.ts';

/** Asks where, and writes there. `source` is a file that must not be written over. */
type Save = (text: AsyncIterable<string>, name: string, source: string) => Promise<string | undefined>;

interface ScriptExport {
  /** Makes the file's text: a page, unless it is given. */
  compose?: typeof scriptPage;
  /** Takes the place of the rehearsal in use. */
  chosen?: Rehearsal;
}

const fileNameOf = (title: string, masker: PageMasker): string =>
  masker.mask(title).replace(MASKED, ' ').replace(/\s+/g, ' ').trim() || 'page';

export class WindowPages {
  constructor(
    private readonly workspace: Workspace,
    private readonly scripts: ScriptService,
    private readonly save: Save,
  ) {}

  /** A capture does not say which script made it, so the words of every script are hidden. */
  async ofCapture(view: FilteredView, name: string, filter: string): Promise<string | undefined> {
    const { library } = this.scripts;
    const words = [...library.records.byId.keys()].flatMap((id) => {
      try {
        return library.load(id).script.hide;
      } catch {
        // Its file is gone or cannot be read, which its own page says.
        return [];
      }
    });
    const { path } = view.capture;
    const setup = await this.setupFor(words, dirname(path));
    return this.save(capturePage(view, { name, filter }, setup), fileNameOf(name, setup.masker), path);
  }

  /** The rehearsal whose results the window shows, if it shows one. */
  rehearsalOnScreen(id: string): Rehearsal | undefined {
    const { library, runner } = this.scripts;
    return library.records.get(id).rehearsals.find(({ path }) => path === runner.run?.capture.writer.path);
  }

  async ofScript(id: string, { compose = scriptPage, chosen }: ScriptExport): Promise<ExportedScript | undefined> {
    const { library, editor, runner } = this.scripts;
    await library.judgeRehearsals(id);
    const loaded = library.load(id);
    const { script, folder, record } = loaded;
    const shown = chosen ?? bestRehearsal(loaded);
    if (!shown)
      throw new Failure('state', 'This script has not been rehearsed, so there is nothing to show.', {
        hint: 'Choose Rehearse, then export it.',
      });
    // The last clicks in an App may not be in the file yet.
    runner.run?.capture.writer.flush();
    const setup = await this.setupFor(script.hide, folder, (await editor.maskerFor(loaded)).known());
    const rehearsals: Rehearsals = [await OpenRehearsal.open(shown)];
    try {
      const others = record.rehearsals.toReversed().filter(({ path }) => path !== shown.path);
      rehearsals.push(...(await OpenRehearsal.openAll(others)));
      setup.masker.learn(rehearsals.flatMap((rehearsal) => secretsMaskedIn(rehearsal, script.steps)));
      const name = await this.save(
        compose(script, rehearsals, setup),
        fileNameOf(script.title, setup.masker),
        record.path,
      );
      const unrecorded = sendingSteps(script.steps)
        .filter(([, { key }]) => !rehearsals[0].stepFor(key, script.steps)?.outcome)
        .map(([index]) => index + 1);
      return name === undefined ? undefined : { name, onScreen: chosen !== undefined, unrecorded };
    } finally {
      for (const { capture } of rehearsals) capture.close();
    }
  }

  private async setupFor(words: string[], folder: string, more: NamedSecret[] = []): Promise<PageSetup> {
    const { workspace } = this;
    const { programFolder, dataFolder } = workspace.services;
    const secrets = [...more, ...(await workspace.outboundMasker()).known()];
    const folders = [folder, dataFolder, dirname(programFolder)];
    return { masker: pageMaskerFor(await workspace.parent, { secrets, words, folders }), programFolder };
  }
}
