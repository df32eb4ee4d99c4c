import { ExternalLink, LoaderCircle } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { ApiError } from "@/api/errors";
import type { CodexSignIn } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Status } from "@/ui/Badge";
import { AnchorButton, Button } from "@/ui/Button";
import { CopyButton } from "@/ui/Code";
import { Dialog, DialogActions, DialogBody, FormDialog } from "@/ui/Dialog";
import { ErrorNotice } from "@/ui/Notice";
import { toast } from "@/ui/Toast";
import styles from "./CodexDialog.module.css";
import { CodexSlotFields, useCodexSlot } from "./CodexSlotFields";
import type { FlowProps } from "./flow";
import { useProvision } from "./useProvision";

export function CodexDialog({ replacing, onClose }: FlowProps) {
  const { t } = useTranslation("credentials");
  const slot = useCodexSlot(replacing);
  const begin = api.useMutation("post", "/api/v1/codex/sign-ins");
  if (begin.data) return <Waiting signIn={begin.data} onAgain={begin.reset} onClose={onClose} />;
  return (
    <FormDialog
      title={t("codex.title")}
      description={t("codex.description")}
      action={t("codex.begin")}
      state={begin}
      onClose={onClose}
      onSubmit={() => begin.mutate({ body: slot.values })}
    >
      <CodexSlotFields form={slot} />
    </FormDialog>
  );
}

const isFinal = (error: unknown) => error instanceof ApiError && !error.transient;

function Waiting({ signIn, onAgain, onClose }: { signIn: CodexSignIn; onAgain: () => void; onClose: () => void }) {
  const { t } = useTranslation(["credentials", "common"]);
  const format = useFormat();
  const provision = useProvision();
  const poll = api.useQuery(
    "post",
    "/api/v1/codex/sign-ins/{codex_sign_in}/poll",
    { params: { path: { codex_sign_in: signIn.id } } },
    {
      refetchInterval: ({ state }) => !isFinal(state.error) && 1000 * Math.max(1, signIn.interval_seconds),
      // The code is entered in another tab.
      refetchIntervalInBackground: true,
    },
  );

  const credential = poll.data?.credential;
  const finish = useEffectEvent((id: string, name: string) => {
    toast(t("saved", { name }));
    provision.mutate(id);
    onClose();
  });
  useEffect(() => {
    if (credential) finish(credential.id, credential.name);
  }, [credential]);

  return (
    <Dialog
      title={t("codex.title")}
      description={t("codex.enter", { time: format.time(signIn.expires_at) })}
      onClose={onClose}
    >
      <DialogBody>
        <div className={styles.code}>
          <code>{signIn.user_code}</code>
          <CopyButton text={signIn.user_code} />
        </div>
        <code className="muted">{signIn.url}</code>
        <div role="status">
          {!poll.error && (
            <Status spin tone="accent" icon={LoaderCircle}>
              {t("codex.waiting")}
            </Status>
          )}
        </div>
        <ErrorNotice error={poll.error} />
      </DialogBody>
      <DialogActions>
        <Button onClick={onClose}>{t("common:cancel")}</Button>
        {isFinal(poll.error) ? (
          <Button variant="primary" onClick={onAgain}>
            {t("common:retry")}
          </Button>
        ) : (
          <AnchorButton variant="primary" icon={ExternalLink} href={signIn.url} target="_blank" rel="noreferrer">
            {t("codex.open")}
          </AnchorButton>
        )}
      </DialogActions>
    </Dialog>
  );
}
