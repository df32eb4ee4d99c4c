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
} from "lucide-react";
import { useTranslation } from "react-i18next";
import { unknown, useFormat } from "@/i18n/format";
import { Status } from "./Badge";
import { Meter } from "./Meter";
import styles from "./RunStatus.module.css";
import type { Tone } from "./tone";

export const statuses = {
  queued: { tone: "neutral", icon: CircleDashed },
  running: { tone: "accent", icon: LoaderCircle },
  paused: { tone: "neutral", icon: CirclePause },
  passed: { tone: "good", icon: CircleCheck },
  notPassed: { tone: "bad", icon: CircleX },
  gaveUp: { tone: "bad", icon: Flag },
  censored: { tone: "warn", icon: Hourglass },
  failed: { tone: "neutral", icon: TriangleAlert },
  cancelled: { tone: "neutral", icon: Ban },
} satisfies Record<string, { tone: Tone; icon: LucideIcon }>;

export type StatusName = keyof typeof statuses;

interface Standing {
  outcome: string | null;
  passed: boolean;
  paused?: boolean;
  state?: string;
}

export function statusOf(run: Standing): StatusName {
  switch (run.outcome) {
    case "completed":
      return run.passed ? "passed" : "notPassed";
    case "gave_up":
      return "gaveUp";
    case "budget_exhausted":
      return "censored";
    case "failed":
    case "cancelled":
      return run.outcome;
  }
  if (run.paused) return "paused";
  return run.state === "queued" ? "queued" : "running";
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
export function RunScore({ run }: { run: Standing & { score: number | null; max_score: number } }) {
  const { t } = useTranslation();
  const format = useFormat();
  if (run.score === null) return <span className="muted">{unknown}</span>;
  const tone = { passed: "good", censored: "warn" }[statusOf(run) as string] as Tone | undefined;
  return (
    <span className={styles.score} title={t("scoreOutOf", { score: run.score, max: run.max_score })}>
      <span className="numeric">
        {format.number(run.score)}
        <span className="muted small"> / {format.number(run.max_score)}</span>
      </span>
      <Meter label={t("score")} value={run.score} max={run.max_score} tone={tone ?? "neutral"} />
    </span>
  );
}

/** A run's seed. A held-out one stays out of view. */
export function Seed({ run }: { run: { seed: number | null; split: string | null } }) {
  const { t } = useTranslation();
  return run.split === "held-out" ? t("heldOutSeed") : String(run.seed);
}
