import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { CompareJudgeMiss } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { DataTable } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { RunScore, Seed } from "@/ui/RunStatus";
import { Name } from "./Name";
import { usePaged } from "./usePaged";

export function JudgeMisses({ misses }: { misses: CompareJudgeMiss[] }) {
  const { t } = useTranslation(["compare", "runs", "common"]);
  const format = useFormat();
  const { rows, pager } = usePaged(misses, 10);
  return (
    <Panel flush title={t("misses.title")} description={t("misses.description")} footer={pager}>
      <DataTable
        caption={t("misses.title")}
        rows={rows}
        rowKey={(miss) => miss.run_id}
        columns={[
          {
            header: t("runs:columns.label"),
            kind: "title",
            cell: (miss) => (
              <Link to="/runs/$runId" params={{ runId: miss.run_id }}>
                <Name>{miss.entrant}</Name>
              </Link>
            ),
          },
          {
            header: t("runs:seed"),
            cell: (miss) => (
              <>
                {miss.scenario} · <Seed run={miss} />
              </>
            ),
          },
          { header: t("misses.judge"), cell: (miss) => format.number(miss.judge_score) },
          { header: t("common:score"), cell: (miss) => <RunScore run={{ ...miss, status: "ended", passed: false }} /> },
          { header: t("misses.checks"), kind: "prose", cell: (miss) => format.list(miss.failed_checks ?? []) },
        ]}
      />
    </Panel>
  );
}
