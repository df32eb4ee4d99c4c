import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { Panel } from "@/ui/Panel";
import { statuses, statusOf } from "@/ui/RunStatus";
import styles from "./RecentScores.module.css";

const shown = 48;
const fewest = 3;

/** A bar for each of the latest graded runs. The run list has the same for the keyboard and for screen readers. */
export function RecentScores({ refetchInterval }: { refetchInterval: number }) {
  const { t } = useTranslation(["dashboard", "common"]);
  const format = useFormat();
  const { data } = api.useQuery(
    "get",
    "/api/v1/runs",
    { params: { query: { limit: shown, status: ["completed", "gave_up", "budget_exhausted"] } } },
    { refetchInterval: 2 * refetchInterval },
  );
  if (!data || data.runs.length < fewest) return null;
  return (
    <Panel
      title={t("scores")}
      actions={<span className="muted small">{t("scoresNote", { shown: data.runs.length })}</span>}
    >
      <div className={styles.chart} aria-hidden>
        <div className={styles.axis}>
          {[1, 0.5, 0].map((share) => (
            <span key={share}>{format.percent(share)}</span>
          ))}
        </div>
        <div className={styles.bars}>
          {data.runs.toReversed().map((run) => {
            const [status, score] = [statusOf(run), run.score ?? 0];
            const points = t("common:scoreOutOf", { score, max: run.max_score });
            return (
              <Link
                key={run.run_id}
                to="/runs/$runId"
                params={{ runId: run.run_id }}
                tabIndex={-1}
                title={`${run.label} · ${run.scenario}\n${t(`common:status.${status}`)} · ${points}`}
                data-tone={statuses[status].tone}
              >
                <span data-passed={run.passed} style={{ height: `${(100 * score) / run.max_score}%` }} />
              </Link>
            );
          })}
        </div>
      </div>
    </Panel>
  );
}
