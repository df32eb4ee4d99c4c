import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { RunCounts } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Status } from "@/ui/Badge";
import { statuses, type StatusName } from "@/ui/RunStatus";
import styles from "./Outcomes.module.css";
import { statusNames } from "./search";

function tally(counts: RunCounts) {
  const byName: Record<StatusName, number> = {
    ...counts,
    notPassed: counts.completed - counts.passed,
    gaveUp: counts.gave_up,
    censored: counts.budget_exhausted,
  };
  return statusNames.map((name) => ({ name, count: byName[name] })).filter(({ count }) => count > 0);
}

/** Some runs' statuses as the parts of one bar. */
export function OutcomeBar({ counts }: { counts: RunCounts }) {
  const { t } = useTranslation();
  const format = useFormat();
  const parts = tally(counts);
  const text = format.list(parts.map(({ name, count }) => `${t(`status.${name}`)} ${format.number(count)}`));
  return (
    <div role="img" aria-label={text} title={text} className={styles.bar}>
      {parts.map(({ name, count }) => (
        <span key={name} data-tone={statuses[name].tone} data-status={name} style={{ flexGrow: count }} />
      ))}
    </div>
  );
}

/** The same in words, each a link to those runs. */
export function OutcomeLinks({ counts, batch, inline }: { counts: RunCounts; batch?: string; inline?: boolean }) {
  const { t } = useTranslation();
  const format = useFormat();
  return (
    <div className={inline ? styles.inline : styles.stacked}>
      {tally(counts).map(({ name, count }) => (
        <Link key={name} to="/runs" search={{ batch, status: name }}>
          <Status {...statuses[name]} title={t(`statusHint.${name}`)}>
            {t(`status.${name}`)}
          </Status>
          <span className="muted numeric">{format.number(count)}</span>
        </Link>
      ))}
    </div>
  );
}
