import type { ReactNode } from 'react';
import { BasePicker } from '../environment/BasePicker.tsx';
import { FileEditor, VariableEditor } from '../environment/PolicyEditors.tsx';
import { applyChange, type Draft, editDraft } from '../options/draft-store.ts';
import { ListEditor, Option, OptionRow, ValueBox } from '../options/fields.tsx';
import { COMMAND, PROCESS_OPTIONS } from '../options/option-specs.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { SandboxOptions } from './SandboxOptions.tsx';

export function StdioOptions({ draft }: { draft: Draft }): ReactNode {
  const { profile, preview, faultsOf } = draft;
  return (
    <>
      {!profile.demo && (
        <>
          <Option spec={COMMAND} draft={draft}>
            {preview?.executable && (
              <code className="dim wrapped">
                Runs <SafeText text={preview.executable} />
              </code>
            )}
            {preview?.executableProblem && <ProblemView problem={preview.executableProblem} />}
          </Option>
          <OptionRow
            name="arguments"
            label="Arguments"
            help="Each reaches the server unchanged, so it needs no quotes. None by default."
            faults={faultsOf('arguments')}
          >
            <ListEditor
              noun="argument"
              blank=""
              items={profile.arguments}
              onChange={(items, complete) => (complete ? applyChange : editDraft)(profile.id, { arguments: items })}
              renderItem={(text, label, replace) => (
                <ValueBox label={label} placeholder="empty" value={text} onChange={replace} />
              )}
            />
          </OptionRow>
        </>
      )}
      {PROCESS_OPTIONS.map((spec) => (
        <Option key={spec.key} spec={spec} draft={draft} />
      ))}
      <h2>Environment</h2>
      <OptionRow
        name="inheritEnvironmentVariables"
        label="Start from"
        help="Safe defaults, such as PATH and HOME, unless you choose otherwise."
      >
        <BasePicker profile={profile} />
      </OptionRow>
      <OptionRow
        name="environmentFiles"
        label=".env files"
        help="Applied on top, in order. None by default."
        faults={faultsOf('environmentFiles')}
      >
        <FileEditor profile={profile} />
      </OptionRow>
      <OptionRow
        name="environmentVariables"
        label="Variables"
        help="Applied last. The Environment tab shows the outcome."
        faults={faultsOf('environmentVariables')}
      >
        <VariableEditor profile={profile} />
      </OptionRow>
      <SandboxOptions draft={draft} />
    </>
  );
}
