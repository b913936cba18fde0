import { toggle, value, values } from './flag.ts';

const commands = ['call', 'run', 'check', 'tap'];

export const RELOAD_FLAGS = {
  reload: toggle("start over whenever one of the server's files is saved, until interrupted", { commands }),
  'reload-path': values('PATH', "with --reload: watch this file, folder or pattern, in place of the project's code", {
    commands,
  }),
  'reload-build': value('COMMAND', 'with --reload: a shell command to run before each start', { commands }),
};
