import type { ReactNode } from 'react';
import type { SessionFacts } from '../../shared/servers.ts';
import { showAuthorization, usesOAuth } from '../authorization/authorization-store.ts';
import { applyChange, type Draft, editDraft } from '../options/draft-store.ts';
import { Option, OptionRow, OptionSwitch, PairEditor } from '../options/fields.tsx';
import {
  ENDPOINT,
  HTTP_OPTIONS,
  NETWORK_OPTIONS,
  type OptionSpec,
  SESSION_OPTIONS,
  whySessionsAreUnused,
} from '../options/option-specs.ts';
import { HeaderCommands } from './HeaderCommands.tsx';

export function HttpOptions({ draft, session }: { draft: Draft; session: SessionFacts | undefined }): ReactNode {
  const { profile, faultsOf } = draft;
  const unused = whySessionsAreUnused(profile, session);
  const options = (specs: OptionSpec[], why?: string): ReactNode =>
    specs.map((spec) => <Option key={spec.key} spec={spec} draft={draft} unused={why} />);
  return (
    <>
      {options(profile.demo ? HTTP_OPTIONS : [ENDPOINT, ...HTTP_OPTIONS])}
      <OptionRow
        name="additionalHeaders"
        label="Headers"
        help="Sent with every request to this server. None by default."
        faults={faultsOf('additionalHeaders')}
      >
        <PairEditor
          noun="header"
          blank={{ name: '', value: '' }}
          items={profile.additionalHeaders}
          onChange={(items, complete) => (complete ? applyChange : editDraft)(profile.id, { additionalHeaders: items })}
        />
      </OptionRow>
      <HeaderCommands draft={draft} />
      {!profile.demo && (
        <OptionRow name="oauth" label="OAuth" help="Off by default, so a 401 is an error.">
          <div className="list-add">
            {usesOAuth(profile) ? 'On.' : 'Off.'}
            <button type="button" className="link" onClick={() => showAuthorization(profile.id, 'settings')}>
              Edit its settings
            </button>
          </div>
        </OptionRow>
      )}
      <h2>Sessions and streams</h2>
      {options(SESSION_OPTIONS, unused)}
      <OptionSwitch
        name="ownsSession"
        label="Own the session"
        help="End it with DELETE on disconnect. Off leaves it resumable. On by default."
        unused={unused}
        on={profile.ownsSession ?? true}
        onChange={(on) => applyChange(profile.id, { ownsSession: on ? undefined : false })}
      />
      <OptionSwitch
        name="standaloneStream"
        label="Notification stream"
        help="Keep a GET open for messages that belong to no request. On by default."
        unused={unused}
        on={profile.standaloneStream ?? true}
        onChange={(on) => applyChange(profile.id, { standaloneStream: on ? undefined : false })}
      />
      <h2>Network</h2>
      {options(NETWORK_OPTIONS)}
    </>
  );
}
