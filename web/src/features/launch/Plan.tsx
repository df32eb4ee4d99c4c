import { Play } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { PlannedRun } from "@/api/schema";
import { unknown, useFormat } from "@/i18n/format";
import { Button } from "@/ui/Button";
import { Fact, FactList } from "@/ui/Facts";
import { ErrorNotice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import styles from "./Launch.module.css";

interface Props {
  runs: PlannedRun[] | undefined;
  waitsForPlayer: boolean;
  error: unknown;
  starting: boolean;
}

/** What the server says that the form would start, and the button that starts it. */
export function Plan({ runs, waitsForPlayer, error, starting }: Props) {
  const { t } = useTranslation("launch");
  return (
    <Panel title={t("plan.title")} className={styles.plan}>
      <div aria-live="polite" className={styles.count}>
        {runs ? t("plan.runs", { count: runs.length }) : <span className="muted">{unknown}</span>}
      </div>
      {waitsForPlayer && <p className="muted">{t("plan.choose")}</p>}
      {runs && <Breakdown runs={runs} />}
      <ErrorNotice error={error} />
      <Button type="submit" variant="primary" icon={Play} disabled={waitsForPlayer} busy={starting}>
        {t("plan.start")}
      </Button>
    </Panel>
  );
}

function Breakdown({ runs }: { runs: PlannedRun[] }) {
  const { t } = useTranslation("launch");
  const format = useFormat();
  const players = new Set(runs.map((run) => run.label)).size;
  const repeats = Math.max(...runs.map((run) => run.repeat));
  /** A sum is unknown if any of its parts is. */
  const total = (of: (run: PlannedRun) => number | null) =>
    runs.every(of) ? runs.reduce((sum, run) => sum + (of(run) ?? 0), 0) : null;
  const [likely, most] = [total((run) => run.mean_tokens), total((run) => run.budgets.hard.tokens)];
  return (
    <FactList>
      <Fact label={t("plan.instances")}>{format.number(runs.length / players / repeats)}</Fact>
      <Fact label={t("plan.players")}>{format.number(players)}</Fact>
      <Fact label={t("task.repeat")}>{format.number(repeats)}</Fact>
      {likely !== null && <Fact label={t("plan.likely")}>{format.compact(likely)}</Fact>}
      {most !== null && <Fact label={t("plan.most")}>{format.compact(most)}</Fact>}
    </FactList>
  );
}
