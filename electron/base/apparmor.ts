import { joinCommandLine } from '../../shared/command-line.ts';

/** It reads 1 where only programs with a profile may use user namespaces, as on Ubuntu 24.04. */
export const APPARMOR_RESTRICTION = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';

/** The command that gives one program such a profile. */
export function allowUserNamespaces(name: string, program: string): string {
  const path = /^[\w./-]+$/.test(program) ? program : `"${program}"`;
  const profile = joinCommandLine([`abi <abi/4.0>, profile ${name} ${path} flags=(unconfined) { userns, }`]);
  return `echo ${profile} | sudo tee /etc/apparmor.d/${name} && sudo apparmor_parser -r /etc/apparmor.d/${name}`;
}
