import { porthole } from './cli.js';
import { isWindows, PYTHON, serverScript } from './paths.js';
import { commandOf, scripted } from './servers.js';

/** It has characters that JSON and URLs escape, so that each encoding differs from the plain form. */
export const TOKEN = 'mK7v"Qz9/Lp2+xW4tRb8=Yc3';
export const RUNTIMES = {
  Node: ['--', process.execPath, serverScript('audited.js')],
  Python: ['--', PYTHON, serverScript('audited.py')],
};

/** Windows has none. */
export const WITHOUT_SANDBOX = isWindows ? ['--unconfined'] : [];

export const call = (name, input = {}) => ['--call', `${name}=${JSON.stringify(input)}`];

export const standalone = (behave, data) => commandOf(scripted(behave, data));

export async function audit(args, { env, home } = {}) {
  const outcome = await porthole(['audit', '--json', '--linger', '0', ...WITHOUT_SANDBOX, ...args], {
    home,
    env: { MADE_UP_TOKEN: TOKEN, XAUTHORITY: undefined, ...env },
  });
  const report = outcome.stdout ? outcome.json() : { findings: [] };
  const found = (rule) => report.findings.filter((finding) => finding.rule === rule);
  return { ...outcome, report, found, named: (rule) => found(rule).map(({ variable }) => variable) };
}
