import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { SafeText } from './SafeText.tsx';

interface Props {
  title: string;
  /** Leaves out the heading. */
  bare?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, bare, onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike removal, gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} closedby="any" onCancel={onClose}>
      <div className="stack">
        {!bare && (
          <h1 className="wrapped">
            <SafeText text={title} />
          </h1>
        )}
        {children}
      </div>
    </dialog>
  );
}

interface FormButtonsProps {
  submit: string;
  disabled?: boolean;
  onCancel: () => void;
}

export function FormButtons({ submit, disabled, onCancel }: FormButtonsProps): ReactNode {
  return (
    <div className="row dialog-buttons">
      <button type="button" onClick={onCancel}>
        Cancel
      </button>
      <button type="submit" className="primary" disabled={disabled}>
        {submit}
      </button>
    </div>
  );
}

interface ConfirmProps extends Props {
  confirm: string;
  disabled?: boolean;
  onConfirm: () => void;
}

export function ConfirmDialog({ confirm, disabled, onConfirm, children, ...dialog }: ConfirmProps): ReactNode {
  return (
    <Dialog {...dialog}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          dialog.onClose();
          onConfirm();
        }}
      >
        {children}
        <FormButtons submit={confirm} disabled={disabled} onCancel={dialog.onClose} />
      </form>
    </Dialog>
  );
}
