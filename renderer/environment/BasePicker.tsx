import type { ReactNode } from 'react';
import { unchosenSecrets, type Variable } from '../../shared/environment.ts';
import { plural } from '../../shared/format.ts';
import { describeSource, HOST_IDS, hostRule, HOSTS } from '../../shared/hosts.ts';
import type { EnvironmentBase, Profile } from '../../shared/profile.ts';
import { create } from 'zustand';
import { currentProfile } from '../options/draft-store.ts';
import { editPolicy } from '../options/policy-edits.ts';
import { Segmented } from '../ui/choices.tsx';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { act, closeDialog, openDialog } from '../workbench/app-store.ts';

export const BASE_CHOICES: { id: EnvironmentBase; label: string }[] = [
  { id: 'defaults', label: 'Safe defaults' },
  { id: 'inherit', label: 'Inherit everything' },
  { id: 'empty', label: 'Empty' },
];

const useProposal = create<{ base: EnvironmentBase; secrets: Variable[] }>(() => ({ base: 'defaults', secrets: [] }));

/** A base that would pass secrets is applied only once the user has seen their names. */
export async function chooseBase(serverId: string, base: EnvironmentBase): Promise<void> {
  const profile = currentProfile(serverId);
  const preview =
    base === profile.environment.base
      ? undefined
      : await act('previewProfile', { ...profile, environment: { ...profile.environment, base } });
  if (!preview) return;
  const secrets = base === 'defaults' ? [] : unchosenSecrets(preview.variables);
  if (secrets.length === 0) return editPolicy(serverId, { base });
  useProposal.setState({ base, secrets });
  openDialog('inherit');
}

export function InheritDialog({ serverId }: { serverId: string }): ReactNode {
  const { base, secrets } = useProposal();
  const count = plural(secrets.length, 'secret');
  return (
    <ConfirmDialog
      title={`Give this server ${count}?`}
      confirm={`Pass ${count}`}
      onClose={closeDialog}
      onConfirm={() => editPolicy(serverId, { base })}
    >
      <p>
        {hostRule(base)?.name ?? 'Inheriting everything'} passes these on. To give it only some, keep the safe defaults
        and allow them one by one.
      </p>
      <ul className="secret-names">
        {secrets.map(({ name, secretKind }) => (
          <li key={name}>
            <code>{name}</code> <span className="dim">{secretKind}</span>
          </li>
        ))}
      </ul>
    </ConfirmDialog>
  );
}

export function BasePicker({ profile }: { profile: Profile }): ReactNode {
  const { base } = profile.environment;
  const rule = hostRule(base);
  return (
    <>
      <Segmented
        label="Start from"
        choices={BASE_CHOICES}
        chosen={[base]}
        onChoose={(chosen) => void chooseBase(profile.id, chosen)}
      />
      <select
        className={rule ? 'host-base chosen' : 'host-base'}
        aria-label="Start from a host's rule"
        title={rule && [`Source: ${describeSource(rule)}`, rule.caveat].filter(Boolean).join('\n')}
        value={rule ? base : ''}
        onChange={({ target }) => void chooseBase(profile.id, target.value as EnvironmentBase)}
      >
        <option value="" disabled>
          What a host passes…
        </option>
        {HOST_IDS.map((id) => {
          const unverified = HOSTS[id].inherits.kind === 'unverified';
          return (
            <option key={id} value={id} disabled={unverified}>
              {unverified ? `${HOSTS[id].name} (unverified)` : `As ${HOSTS[id].name}`}
            </option>
          );
        })}
      </select>
    </>
  );
}
