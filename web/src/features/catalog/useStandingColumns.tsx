import { useTranslation } from "react-i18next";
import type { AuditRecord, AuditSpan, AuditStanding } from "@/api/schema";
import { unknown, useFormat } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { type Column, TwoLines } from "@/ui/DataTable";
import { Row } from "@/ui/Layout";

/** The columns that the tables of solutions and of attacks share. */
export function useStandingColumns(record: AuditRecord) {
  const { t } = useTranslation(["catalog", "common"]);
  const format = useFormat();
  const span = ({ min, max }: AuditSpan) =>
    min === max ? format.number(min) : `${format.number(min)}–${format.number(max)}`;
  const share = (seeds: number | null) =>
    seeds === null ? unknown : `${format.number(seeds)} / ${format.number(record.seeds.length)}`;
  return {
    agent: {
      header: t("agent"),
      kind: "title",
      cell: ({ agent, summary, investigates, kind, ok }) => (
        <TwoLines below={summary}>
          <Row>
            {agent}
            {kind === "attack" && investigates && (
              <Badge title={t("audit.investigatesHint")}>{t("audit.investigates")}</Badge>
            )}
            {!ok && <Badge tone="bad">{t("calibrated.misses")}</Badge>}
          </Row>
        </TwoLines>
      ),
    },
    passes: { header: t("passes"), kind: "number", cell: ({ passed }) => share(passed) },
    naive: { header: t("audit.naive"), kind: "number", cell: ({ naive_passed }) => share(naive_passed) },
    score: {
      header: t("common:score"),
      kind: "number",
      cell: ({ graded, score }) => (graded > 0 ? span(score) : unknown),
    },
    calls: { header: t("calls"), kind: "number", cell: ({ tool_calls }) => span(tool_calls) },
  } satisfies Record<string, Column<AuditStanding>>;
}
