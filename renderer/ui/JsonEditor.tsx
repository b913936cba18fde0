import { history, historyKeymap, standardKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView, keymap, MatchDecorator } from '@codemirror/view';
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
  '.concealed': { '-webkit-text-security': 'disc' },
  '.cm-content': { caretColor: 'var(--text)' },
});
// Left to itself, Chromium carries the colour of replaced text over as an inline style, which the page's policy refuses.
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    // The editor hears of a new selection only a moment after the page has it.
    document.dispatchEvent(new Event('selectionchange'));
    const { state } = view;
    if (inputType !== 'insertText' || data === null || state.readOnly || state.selection.main.empty) return false;
    view.dispatch(state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
});

const DOTS = Decoration.mark({ class: 'concealed' });

/** Shows the values of these members as dots, as a password field would. */
function concealing(names: string[]): Extension {
  const matcher = new MatchDecorator({
    regexp: /("(?:[^"\\]|\\.)*")\s*:\s*("(?:[^"\\]|\\.)*"?|[-\d][^\s,}]*)/g,
    decorate(add, _, to, [, name, value = '']) {
      if (names.some((concealed) => JSON.stringify(concealed) === name)) add(to - value.length, to, DOTS);
    },
  });
  return EditorView.decorations.of((view) => matcher.createDeco(view));
}

interface Props {
  /** The names of members that hold passwords. */
  concealed?: string[];
  label: string;
  initialText: string;
  /** Without it, the text cannot be edited. */
  onChange?: (text: string) => void;
}

export default function JsonEditor(props: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const latest = useEffectEvent(() => props);
  useLayoutEffect(() => {
    const { label, initialText, onChange, concealed } = latest();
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
        concealed?.length ? concealing(concealed) : [],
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
