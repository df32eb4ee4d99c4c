import { useTranslation } from "react-i18next";
import type { RunDetail } from "@/api/schema";
import { Notice } from "@/ui/Notice";
import { statusOf } from "@/ui/RunStatus";

const tones = {
  censored: "warn",
  interrupted: "warn",
  failed: "bad",
  gaveUp: "neutral",
  cancelled: "neutral",
  paused: "neutral",
} as const;

/** Explains a run that is neither under way nor simply completed. */
export function Standing({ run }: { run: RunDetail }) {
  const { t } = useTranslation(["common", "run"]);
  const status = statusOf(run);
  return (
    <>
      {run.deleted && <Notice tone="warn" title={t("run:deleted")} />}
      {status in tones && (
        <Notice tone={tones[status as keyof typeof tones]} title={t(`statusHint.${status}`)}>
          {run.reason}
        </Notice>
      )}
    </>
  );
}
