import { history, historyKeymap, standardKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type ReactNode, useEffectEvent, useLayoutEffect, useRef } from 'react';

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--ok)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--outgoing)' },
]);
const THEME = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)', fontSize: '12px', fontVariantLigatures: 'none' },
  '.cm-content': { caretColor: 'var(--text)' },
});
// Left to itself, Chromium carries the colour of replaced text over as an inline style, which the page's policy refuses.
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const { inputType, data: insert } = event;
    // The editor's own selection may lag a moment behind the page's.
    const [range] = event.getTargetRanges();
    if (inputType !== 'insertText' || insert === null || view.state.readOnly || !range || range.collapsed) return false;
    const { state } = view;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    const selected = state.selection.main.empty ? state.update({ selection: { anchor: from, head: to } }).state : state;
    view.dispatch(selected.replaceSelection(insert), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
});

interface Props {
  label: string;
  initialText: string;
  /** Without it, the text cannot be edited. */
  onChange?: (text: string) => void;
}

export default function JsonEditor(props: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const latest = useEffectEvent(() => props);
  useLayoutEffect(() => {
    const { label, initialText, onChange } = latest();
    const view = new EditorView({
      parent: parent.current as HTMLDivElement,
      doc: initialText,
      extensions: [
        json(),
        history(),
        indentOnInput(),
        bracketMatching(),
        keymap.of([...standardKeymap, ...historyKeymap]),
        syntaxHighlighting(COLOURS),
        THEME,
        TYPING_OVER,
        EditorView.lineWrapping,
        EditorState.readOnly.of(!onChange),
        EditorView.contentAttributes.of({ 'aria-label': label }),
        EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')?.content ?? ''),
        EditorView.updateListener.of((update) => update.docChanged && latest().onChange?.(update.state.doc.toString())),
      ],
    });
    return () => view.destroy();
  }, []);
  return <div ref={parent} className="editor" />;
}
