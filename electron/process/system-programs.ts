import { execFile, type ExecFileOptions } from 'node:child_process';

const PATIENCE = 15_000;

/** Runs a system program and gives its output, which is empty if it failed. */
export type RunProgram = (
  file: string,
  args: string[],
  setting?: Pick<ExecFileOptions, 'cwd' | 'env'>,
) => Promise<string>;

export const runProgram: RunProgram = (file, args, setting) =>
  new Promise((resolve) =>
    execFile(file, args, { ...setting, windowsHide: true, timeout: PATIENCE }, (_, stdout) => resolve(stdout)),
  );
