// A dialog that asks one thing, does it, and stays open to say why if that fails.
import { useMutation } from '@tanstack/react-query';
import { useEffect, useRef, type ReactNode } from 'react';
import { sentence } from '../../client/format';
import { Dialog } from './Dialog';

interface PromptProps {
  title: string;
  /** What its button says. */
  verb: string;
  /** It cannot be undone, so Enter does not do it unless the focus is moved there. */
  final?: boolean;
  onConfirm(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

export function Prompt({ title, verb, final, onConfirm, onClose, children }: PromptProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const { mutate, isPending, error } = useMutation({ mutationFn: onConfirm, onSuccess: onClose });
  useEffect(() => {
    const field = form.current?.querySelector('input');
    field?.focus();
    field?.select();
  }, []);
  return (
    <Dialog label={title} className="prompt" onClose={onClose}>
      <form
        ref={form}
        onSubmit={(event) => {
          event.preventDefault();
          mutate();
        }}
      >
        <h2>{title}</h2>
        {children}
        {error && (
          <p className="error" role="alert">
            {sentence(error.message)}
          </p>
        )}
        <footer>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className={final ? 'button error' : 'button primary'} disabled={isPending}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
