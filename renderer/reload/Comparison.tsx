// How a call's result differs from the one that is expected.
import type { ReactNode } from 'react';
import { plural } from '../../shared/format.ts';
import type { Rerun } from '../../shared/reload.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog, openDialog } from '../workbench/app-store.ts';
import { compareDialogOf } from './reload-store.ts';

const MOST_BESIDE_RESULT = 3;

interface Props {
  serverId: string;
  rerun: Rerun;
}

function IgnoreButton({
  serverId,
  rerun: { key },
  path,
  ignored,
}: Props & { path: string; ignored: boolean }): ReactNode {
  return (
    <button
      type="button"
      className="link"
      title={ignored ? 'This value always varies: leave it out for this tool' : undefined}
      onClick={() => void act('ignoreValue', { serverId, key, path, ignored })}
    >
      {ignored ? 'Ignore' : 'Compare it again'}
    </button>
  );
}

function Changes({ most, ...props }: Props & { most?: number }): ReactNode {
  const { changes, changeCount, verdict } = props.rerun;
  const shown = changes.slice(0, most);
  return (
    <>
      {shown.map(({ path, before, after }) => (
        <div key={path} className="changed-value">
          <div className="row">
            <code className="grow clipped dim">
              <SafeText text={path || 'the whole result'} />
            </code>
            {path && verdict !== 'failed' && <IgnoreButton {...props} path={path} ignored />}
          </div>
          <del className="mono wrapped">
            − <SafeText text={before} />
          </del>
          <ins className="mono wrapped">
            + <SafeText text={after} />
          </ins>
        </div>
      ))}
      {changeCount > shown.length && <p className="dim">And {plural(changeCount - shown.length, 'more value')}.</p>}
    </>
  );
}

function AcceptButton({ serverId, rerun: { key, verdict, marked } }: Props): ReactNode {
  if (verdict !== 'changed' || !marked) return null;
  return (
    <button
      type="button"
      className="link"
      title="Compare later results with this one"
      onClick={() => void act('acceptRerun', { serverId, key }).then(closeDialog)}
    >
      Accept
    </button>
  );
}

function sentenceFor({ verdict, workedBefore, marked, ignored, changeCount }: Rerun): string | undefined {
  const earlier = marked ? 'the accepted result' : 'the result before';
  if (verdict === 'failed') return workedBefore ? 'It worked before.' : undefined;
  if (verdict === 'changed') return `≠ ${plural(changeCount, 'value')} changed from ${earlier}.`;
  if (verdict !== 'same') return undefined;
  return `Same as ${earlier}${ignored.length > 0 ? `, but for ${plural(ignored.length, 'ignored value')}` : ''}.`;
}

/** Stands above the result. */
export function ComparisonNote(props: Props): ReactNode {
  const { rerun } = props;
  const sentence = sentenceFor(rerun);
  if (!sentence) return null;
  return (
    <div className="stack rerun-note">
      <div className="row">
        <span className={`grow ${rerun.verdict === 'changed' ? 'warning' : 'dim'}`}>{sentence}</span>
        <AcceptButton {...props} />
        {rerun.changeCount + rerun.ignored.length > 0 && (
          <button type="button" className="link" onClick={() => openDialog(compareDialogOf(rerun))}>
            Compare
          </button>
        )}
      </div>
      {rerun.verdict === 'changed' && <Changes {...props} most={MOST_BESIDE_RESULT} />}
    </div>
  );
}

export function CompareDialog({ title, ...props }: Props & { title: string }): ReactNode {
  return (
    <Dialog title={title} onClose={closeDialog}>
      <p>{sentenceFor(props.rerun)}</p>
      <Changes {...props} />
      {props.rerun.ignored.map((path) => (
        <div key={path} className="row">
          <span className="grow clipped dim">
            Ignored:{' '}
            <code>
              <SafeText text={path} />
            </code>
          </span>
          <IgnoreButton {...props} path={path} ignored={false} />
        </div>
      ))}
      <div className="row dialog-buttons">
        <AcceptButton {...props} />
        <button type="button" onClick={closeDialog}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
