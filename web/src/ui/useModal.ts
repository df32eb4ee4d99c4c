import { type SyntheticEvent, useLayoutEffect, useRef } from "react";

/** Returns the props that keep a <dialog> open while it is mounted. Closing it gives the focus back. */
export function useModal(onClose: () => void) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return {
    ref,
    onClose: (event: SyntheticEvent<HTMLDialogElement>) => {
      // React bubbles a nested dialog's event, and strict mode closes and reopens.
      if (event.target === event.currentTarget && !event.currentTarget.open) onClose();
    },
  };
}
