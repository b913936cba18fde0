import { MergeView } from '@codemirror/merge';
import { EditorState, type EditorStateConfig } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { showControls } from '../../shared/format.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { closeDialog } from '../workbench/app-store.ts';
import type { Comparable } from './traffic-store.ts';

/** Milliseconds, after which the rest is compared more coarsely. */
const DIFF_PATIENCE = 200;

function side({ title, text }: Comparable): EditorStateConfig {
  return {
    doc: showControls(text),
    extensions: [
      EditorView.lineWrapping,
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ 'aria-label': title, tabindex: '0' }),
      EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')?.content ?? ''),
    ],
  };
}

export default function CompareDialog({ before, after }: { before: Comparable; after: Comparable }): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new MergeView({
      parent: parent.current as HTMLDivElement,
      a: side(before),
      b: side(after),
      collapseUnchanged: { margin: 6, minSize: 20 },
      diffConfig: { scanLimit: 20_000, timeout: DIFF_PATIENCE },
    });
    return () => view.destroy();
  }, [before, after]);
  return (
    <Dialog title="Compare two entries" onClose={closeDialog}>
      <div className="row">
        {[before, after].map(({ title }, index) => (
          <h2 key={index} className="grow clipped">
            {index === 0 ? '− ' : '+ '}
            <SafeText text={title} />
          </h2>
        ))}
      </div>
      <div ref={parent} className="comparison" />
      <div className="row">
        <span className="grow dim">{before.text === after.text && 'They are the same.'}</span>
        <button type="button" onClick={closeDialog}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
