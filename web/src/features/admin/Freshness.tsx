import { CircleCheck, ClockAlert } from "lucide-react";
import { createContext, use } from "react";
import { useTranslation } from "react-i18next";
import { Status } from "@/ui/Badge";
import { Time } from "@/ui/Time";

export interface Reading {
  observed_at: string | null;
  stale: boolean;
}

/** True while the server does not answer, which makes every reading stale whatever it says. */
export const Unanswered = createContext(false);

export function Freshness({ of }: { of: Reading }) {
  const { t } = useTranslation(["admin", "common"]);
  const stale = use(Unanswered) || of.stale;
  return (
    <span className="muted small">
      <Status tone={stale ? "warn" : "good"} icon={stale ? ClockAlert : CircleCheck}>
        <span>
          {t(stale ? "stale" : "fresh")} {of.observed_at ? <Time value={of.observed_at} /> : t("common:never")}
        </span>
      </Status>
    </span>
  );
}
