// Asks for the `${input:ID}` values that an imported server still lacks.
import { type ReactNode, useEffect, useState } from 'react';
import type { ConfigInput } from '../../shared/origin.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { connect } from '../server/actions.ts';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { Banner } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog, openDialog, useApp } from '../workbench/app-store.ts';

interface FieldProps {
  input: ConfigInput;
  answers: ReadonlyMap<string, string>;
  onChange: (answers: Map<string, string>) => void;
}

export function InputField({ input, answers, onChange }: FieldProps): ReactNode {
  const { id, description, secret, options } = input;
  const control = {
    value: answers.get(id) ?? input.default ?? options?.[0] ?? '',
    onChange: ({ target }: { target: { value: string } }) => onChange(new Map(answers).set(id, target.value)),
  };
  return (
    <label>
      <SafeText text={description ? `${id}: ${description}` : id} />
      {options ? (
        <select {...control}>
          {options.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      ) : (
        <input className="mono" type={secret ? 'password' : 'text'} {...control} />
      )}
    </label>
  );
}

function InputsDialog({ server, inputs }: { server: ServerState; inputs: ConfigInput[] }): ReactNode {
  const [answers, setAnswers] = useState(
    () => new Map(inputs.map((input) => [input.id, input.default ?? input.options?.[0] ?? ''])),
  );
  const serverId = server.profile.id;
  return (
    <ConfirmDialog
      title="Values that the config asks for"
      confirm="Save and connect"
      onClose={closeDialog}
      onConfirm={() => void act('answerInputs', { serverId, answers: [...answers] }).then(() => connect(serverId))}
    >
      {inputs.map((input) => (
        <InputField key={input.id} input={input} answers={answers} onChange={setAnswers} />
      ))}
      <p className="dim">Secrets go to the secret store. The Connection and Environment tabs can change them later.</p>
    </ConfirmDialog>
  );
}

function OpenInputs({ server }: { server: ServerState }): ReactNode {
  const { profile, status, since } = server;
  const { value: inputs = [] } = useLoaded(JSON.stringify(profile), () =>
    ask('getOpenInputs', { serverId: profile.id }),
  );
  const asking = useApp((app) => app.dialog === 'inputs');
  const [shownAt] = useState(since);
  // An attempt to connect is the moment to ask.
  useEffect(() => {
    if (status === 'failed' && since !== shownAt && inputs.length > 0) openDialog('inputs');
  }, [status, since, shownAt, inputs.length]);
  if (inputs.length === 0) return null;
  return (
    <>
      <Banner
        actions={
          <button type="button" onClick={() => openDialog('inputs')}>
            Enter values…
          </button>
        }
      >
        <SafeText text={`Before it can start, this server needs: ${inputs.map(({ id }) => id).join(', ')}.`} />
      </Banner>
      {asking && <InputsDialog server={server} inputs={inputs} />}
    </>
  );
}

export function hasOpenInputs({ profile }: ServerState): boolean {
  return /(?<!\$)\$\{input:/.test(JSON.stringify(profile));
}

export function InputsBanner({ server }: { server: ServerState }): ReactNode {
  return hasOpenInputs(server) && <OpenInputs server={server} />;
}
