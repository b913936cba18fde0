// Programs that a server tried to start and could not, and which of those only the sandbox kept from it.
import { basename, resolve } from 'node:path';
import type { ObservationOf } from '../../../shared/observations.ts';
import { isFile, withTilde } from '../paths.ts';

/** Enough for any PATH. */
const MOST_PLACES = 500;

type Start = ObservationOf<'program'>;

export interface StartScene {
  home: string;
  cwd: string;
  /** The real path of what a command's name stands for, if only the sandbox lacks it. */
  hiddenProgram: (name: string) => string | undefined;
}

/** The first word of each command in the text of `sh -c`. */
function commandsIn(script: string): string[] {
  const commands = script.replaceAll(/'[^']*'|"[^"]*"/g, "''").split(/[;|&(\n]/);
  return commands.flatMap((command) => /^\s*(?:\w+=\S*\s+)*([\w.+-]+)(?:\s|$)/.exec(command)?.[1] ?? []);
}

export class FailedStarts {
  /** A search of PATH is one start for each folder, so a failure waits here for what its process does next. */
  private readonly searches = new Map<number, { start: Start; places: string[] }>();

  constructor(
    private readonly scene: StartScene,
    private readonly observe: (start: Start) => void,
    private readonly gap: (reason: string) => void,
  ) {}

  failed(pid: number, start: Start, isMissing: boolean): void {
    if (!this.continues(pid, start.path)) this.end(pid);
    const search = this.searches.get(pid) ?? { start, places: [] };
    this.searches.set(pid, search);
    if (search.start.path !== start.path) search.start = { ...start, path: basename(start.path) };
    if (isMissing && search.places.length < MOST_PLACES) search.places.push(resolve(this.scene.cwd, start.path));
  }

  succeeded(pid: number, path: string, [option, script = '']: string[]): void {
    if (this.continues(pid, path)) this.searches.delete(pid);
    else this.end(pid);
    // A shell searches PATH without trying to start anything.
    if (!/^(ba|da|z)?sh$/.test(basename(path)) || option !== '-c') return;
    for (const name of new Set(commandsIn(script))) this.noteHidden(this.scene.hiddenProgram(name));
  }

  /** The process has given up. */
  end(pid: number): void {
    const search = this.searches.get(pid);
    if (!search) return;
    this.searches.delete(pid);
    const real = search.places.find(isFile);
    this.observe({ ...search.start, path: withTilde(real ?? search.start.path, this.scene.home), failed: true });
    this.noteHidden(real);
  }

  endAll(): void {
    for (const pid of this.searches.keys()) this.end(pid);
  }

  private continues(pid: number, path: string): boolean {
    return basename(this.searches.get(pid)?.start.path ?? '') === basename(path);
  }

  private noteHidden(path: string | undefined): void {
    if (!path) return;
    const shown = withTilde(path, this.scene.home);
    this.gap(
      `${shown} is on this machine but could not start in the sandbox, so what it would have done was not seen. Show it, and what it needs, with --mount ${shown} or as a mount in the options.`,
    );
  }
}
