import clsx from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { createPortal } from "react-dom";
import { useTranslation } from "react-i18next";
import { submitWith } from "@/lib/useForm";
import { Button, IconButton } from "./Button";
import styles from "./Dialog.module.css";
import { ErrorNotice } from "./Notice";
import { useModal } from "./useModal";

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  role?: "alertdialog";
  onClose: () => void;
  children: ReactNode;
}

/** A modal that is open for as long as it is rendered. It holds a DialogBody and a DialogActions. */
export function Dialog({ title, description, wide, role, onClose, children }: DialogProps) {
  const { t } = useTranslation();
  const id = useId();
  // Outside its opener, so that no style of a table's cell reaches it.
  return createPortal(
    <dialog
      {...useModal(onClose)}
      role={role}
      aria-labelledby={id}
      aria-describedby={description ? `${id}-about` : undefined}
      className={clsx(styles.dialog, wide && styles.wide)}
    >
      <div className={styles.header}>
        <h2 id={id}>{title}</h2>
        {description && <p id={`${id}-about`}>{description}</p>}
      </div>
      {children}
      {/* Last, so that the dialog's first field takes the focus. */}
      <IconButton small icon={X} label={t("close")} onClick={onClose} className={styles.close} />
    </dialog>,
    document.body,
  );
}

/** One that holds no control must be focusable, or a keyboard could not scroll it. */
export function DialogBody({ focusable, children }: { focusable?: boolean; children: ReactNode }) {
  return (
    <div className={styles.body} tabIndex={focusable ? 0 : undefined}>
      {children}
    </div>
  );
}

export function DialogActions({ children }: { children: ReactNode }) {
  return <div className={styles.actions}>{children}</div>;
}

interface FormDialogProps extends DialogProps {
  /** The text of the button that submits. */
  action: string;
  /** A mutation, whose progress and error the dialog shows. */
  state: { isPending: boolean; error: unknown };
  onSubmit: () => void;
}

export function FormDialog({ action, state, onSubmit, children, ...dialog }: FormDialogProps) {
  const { t } = useTranslation();
  return (
    <Dialog {...dialog}>
      <form className={styles.form} onSubmit={submitWith(onSubmit)}>
        <DialogBody>
          {children}
          <ErrorNotice error={state.error} />
        </DialogBody>
        <DialogActions>
          <Button onClick={dialog.onClose}>{t("cancel")}</Button>
          <Button type="submit" variant="primary" busy={state.isPending}>
            {action}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
