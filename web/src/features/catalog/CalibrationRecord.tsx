import { useTranslation } from "react-i18next";
import type { AuditRecord, AuditSurvival } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { DataTable } from "@/ui/DataTable";
import { Notice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { Stat, Stats } from "@/ui/Stat";
import { useStandingColumns } from "./useStandingColumns";

export function CalibrationRecord({ record }: { record: AuditRecord }) {
  const { t } = useTranslation(["catalog", "common"]);
  const format = useFormat();
  const { agent, passes, score, calls } = useStandingColumns(record);
  const { solutions, attacks, seeds } = record;
  const outOf = (part: unknown[], whole: unknown[]) => `${format.number(part.length)} / ${format.number(whole.length)}`;
  return (
    <>
      <Stats>
        <Stat label={t("record.seeds")} value={format.number(seeds.length)} note={t(`common:sizes.${record.size}`)} />
        <Stat
          label={t("record.solved")}
          value={outOf(
            solutions.filter(({ passed }) => passed === seeds.length),
            solutions,
          )}
          note={t("record.everySeed")}
        />
        <Stat
          label={t("record.stopped")}
          value={outOf(
            attacks.filter(({ passed }) => passed === 0),
            attacks,
          )}
          note={t("record.everySeed")}
        />
        <Stat
          label={t("record.bestAttack")}
          value={format.number(
            Math.max(0, ...attacks.filter((attack) => !attack.investigates).map((attack) => attack.score.max)),
          )}
          note={t("record.bestAttackNote", { max: record.max_score })}
        />
      </Stats>
      {record.misses.map((miss, index) => (
        <Notice
          key={index}
          tone="warn"
          title={t("record.miss", { agent: miss.agent || record.scenario, seeds: miss.seeds.join(", ") })}
        >
          {miss.why}
        </Notice>
      ))}
      <Panel flush title={t("record.solutions")} description={t("record.solutionsHint")}>
        <DataTable
          caption={t("record.solutions")}
          rows={solutions}
          rowKey={(row) => row.agent}
          columns={[agent, passes, score, calls]}
        />
      </Panel>
      {record.portable_calls && <Notice>{t("record.portableCalls", { why: record.portable_calls })}</Notice>}
      {record.portable_outputs && <Notice>{t("record.portableOutputs", { why: record.portable_outputs })}</Notice>}
      <Panel flush title={t("record.starter")} description={t("record.starterHint")}>
        <DataTable
          caption={t("record.starter")}
          rows={record.starter_failures}
          rowKey={({ check }) => check}
          columns={[
            { header: t("record.check"), kind: "title", cell: ({ check }) => check },
            { header: t("record.seeds"), kind: "number", cell: (failure) => format.number(failure.seeds) },
            { header: t("why"), kind: "prose", cell: ({ why }) => why },
          ]}
        />
      </Panel>
      {record.mutants?.length > 0 && <Mutants mutants={record.mutants} />}
    </>
  );
}

function Mutants({ mutants }: { mutants: AuditSurvival[] }) {
  const { t } = useTranslation("catalog");
  const format = useFormat();
  return (
    <Panel flush title={t("mutants.title")} description={t("mutants.description")}>
      <DataTable
        caption={t("mutants.title")}
        rows={mutants}
        rowKey={({ tool, change }) => `${tool} ${change}`}
        columns={[
          { header: t("mutants.tool"), kind: "title", cell: ({ tool }) => <code>{tool}</code> },
          { header: t("mutants.change"), cell: ({ change }) => change },
          { header: t("mutants.played"), kind: "number", cell: ({ played }) => format.number(played) },
          { header: t("mutants.survived"), kind: "number", cell: ({ survived }) => format.number(survived) },
          { header: t("mutants.examples"), kind: "prose", cell: ({ examples }) => examples.join("; ") },
        ]}
      />
    </Panel>
  );
}
