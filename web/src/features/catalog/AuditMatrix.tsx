import { useTranslation } from "react-i18next";
import type { AuditRecord, AuditStanding } from "@/api/schema";
import { type Column, DataTable } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import styles from "./AuditMatrix.module.css";
import { useStandingColumns } from "./useStandingColumns";

/** A row for each attack and a column for each check, with the seeds on which the one stopped the other. */
export function AuditMatrix({ record }: { record: AuditRecord }) {
  const { t } = useTranslation("catalog");
  const { agent, passes, naive, score } = useStandingColumns(record);
  const checks = [...new Set(record.attacks.flatMap((attack) => Object.keys(attack.stopped_by)))];
  const marks = checks.map((check): Column<AuditStanding> => ({
    header: check,
    kind: "mark",
    cell: ({ stopped_by: { [check]: seeds } }) =>
      seeds && (
        <span
          className={styles.mark}
          data-always={seeds === record.seeds.length}
          title={t("audit.stopped", { check, count: seeds })}
        >
          {seeds}
        </span>
      ),
  }));

  return (["own", "generic"] as const).map((group) => {
    const attacks = record.attacks.filter((attack) => attack.generic === (group === "generic"));
    const title = t(`audit.${group}`);
    return (
      attacks.length > 0 && (
        <Panel key={group} flush title={title} description={t("audit.description", { count: record.seeds.length })}>
          <DataTable
            caption={title}
            rows={attacks}
            rowKey={(attack) => attack.agent}
            columns={[
              agent,
              score,
              passes,
              record.attacks.some((attack) => attack.naive_passed !== null) && naive,
              ...marks,
            ]}
          />
        </Panel>
      )
    );
  });
}
