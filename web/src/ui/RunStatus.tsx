import {
  Ban,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  Flag,
  Hourglass,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
  Unplug,
} from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Run } from "@/api/schema";
import { unknown, useFormat } from "@/i18n/format";
import { Status } from "./Badge";
import { Meter } from "./Meter";
import styles from "./RunStatus.module.css";
import type { Tone } from "./tone";

export const statuses = {
  queued: { tone: "neutral", icon: CircleDashed },
  running: { tone: "accent", icon: LoaderCircle },
  paused: { tone: "neutral", icon: CirclePause },
  interrupted: { tone: "warn", icon: Unplug },
  passed: { tone: "good", icon: CircleCheck },
  notPassed: { tone: "bad", icon: CircleX },
  gaveUp: { tone: "bad", icon: Flag },
  censored: { tone: "warn", icon: Hourglass },
  failed: { tone: "neutral", icon: TriangleAlert },
  cancelled: { tone: "neutral", icon: Ban },
} satisfies Record<string, { tone: Tone; icon: LucideIcon }>;

export type StatusName = keyof typeof statuses;

type Standing = Pick<Run, "status" | "outcome" | "passed">;

export function statusOf(run: Standing): StatusName {
  if (run.status !== "ended") return run.status;
  switch (run.outcome) {
    case "completed":
      return run.passed ? "passed" : "notPassed";
    case "gave_up":
      return "gaveUp";
    case "budget_exhausted":
      return "censored";
    default:
      return run.outcome ?? "failed";
  }
}

/** Whether the run will change with nobody's help. */
export function isActive(run: Pick<Run, "status">) {
  return run.status === "queued" || run.status === "running";
}

export function RunStatus({ run }: { run: Standing }) {
  const { t } = useTranslation();
  const status = statusOf(run);
  return (
    <Status {...statuses[status]} spin={status === "running"} title={t(`statusHint.${status}`)}>
      {t(`status.${status}`)}
    </Status>
  );
}

/** A run's points with a small bar, or a dash if it was not graded. */
export function RunScore({ run }: { run: Standing & Pick<Run, "score" | "max_score"> }) {
  const { t } = useTranslation();
  const format = useFormat();
  if (run.score === null) return <span className="muted">{unknown}</span>;
  return (
    <span className={styles.score} title={t("scoreOutOf", { score: run.score, max: run.max_score })}>
      <span className="numeric">
        {format.number(run.score)}
        <span className="muted small"> / {format.number(run.max_score)}</span>
      </span>
      <Meter label={t("score")} value={run.score} max={run.max_score} tone={statuses[statusOf(run)].tone} />
    </span>
  );
}

/** A run's seed. The server withholds one that is held out. */
export function Seed({ run }: { run: Pick<Run, "seed"> }) {
  const { t } = useTranslation();
  return run.seed === null ? t("heldOutSeed") : String(run.seed);
}
