import { createContext, type ReactNode, use, useCallback, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";
import { Dialog, DialogActions } from "./Dialog";

export interface Question {
  title: string;
  /** What will happen, and whether it can be undone. */
  description: string;
  /** The verb on the button that goes ahead. */
  action: string;
  danger?: boolean;
}

const ConfirmContext = createContext<(question: Question) => Promise<boolean>>(() => Promise.resolve(false));

/** Returns a function that asks, and resolves to whether the user agreed. */
export function useConfirm() {
  return use(ConfirmContext);
}

export function ConfirmProvider({ children }: { children: ReactNode }) {
  const { t } = useTranslation();
  const [asked, setAsked] = useState<Question & { resolve: (agreed: boolean) => void }>();
  const confirm = useCallback(
    (question: Question) => new Promise<boolean>((resolve) => setAsked({ ...question, resolve })),
    [],
  );

  function answer(agreed: boolean) {
    asked?.resolve(agreed);
    setAsked(undefined);
  }

  return (
    <ConfirmContext value={confirm}>
      {children}
      {asked && (
        <Dialog role="alertdialog" title={asked.title} description={asked.description} onClose={() => answer(false)}>
          <DialogActions>
            <Button onClick={() => answer(false)}>{t("goBack")}</Button>
            <Button variant={asked.danger ? "danger" : "primary"} onClick={() => answer(true)}>
              {asked.action}
            </Button>
          </DialogActions>
        </Dialog>
      )}
    </ConfirmContext>
  );
}
