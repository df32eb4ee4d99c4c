import { useTranslation } from "react-i18next";
import type { AnalysisScorecard, RunDetail } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { Meter } from "@/ui/Meter";
import { Panel } from "@/ui/Panel";
import styles from "./Total.module.css";

export function toneOf({ score, max }: { score: number; max: number }) {
  if (score >= max) return "good";
  return score > 0 ? "warn" : "bad";
}

interface Props {
  run: RunDetail;
  card: AnalysisScorecard;
  censored: boolean;
  /** Followed by a dimension's id, it is the id of that dimension's panel. */
  anchor: string;
}

export function Total({ run, card, censored, anchor }: Props) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const deducted = card.deductions.reduce((sum, { points }) => sum + points, 0);
  return (
    <Panel>
      <div className={styles.total}>
        <div className={styles.figure}>
          <h2 className="muted small">{t(censored ? "score.soFar" : "score.title")}</h2>
          <p className="numeric">
            <strong>{format.number(run.score)}</strong>
            <span className="muted"> / {format.number(run.max_score)}</span>
          </p>
          {censored && <Badge tone="warn">{t("score.censored")}</Badge>}
          {deducted > 0 && <span className="muted small">{t("score.deducted", { points: deducted })}</span>}
          {card.path && <span className="muted small">{t("score.path", { path: card.path })}</span>}
        </div>
        <div className={styles.dimensions}>
          {card.dimensions.map(({ id, title, score, max }) => (
            <button
              key={id}
              type="button"
              aria-label={`${title || id} ${format.number(score)} / ${format.number(max)}`}
              onClick={() => document.getElementById(anchor + id)?.scrollIntoView()}
            >
              <Meter
                label={title || id}
                value={score}
                max={max}
                tone={toneOf({ score, max })}
                text={`${format.number(score)} / ${format.number(max)}`}
              />
            </button>
          ))}
        </div>
      </div>
    </Panel>
  );
}
