import { CircleCheck, CircleX } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { AuditBlindPlay, EventBudget, ScenarioDetail } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Status } from "@/ui/Badge";
import { DataTable, TwoLines } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { Stat, Stats } from "@/ui/Stat";

export function Overview({ scenario }: { scenario: ScenarioDetail }) {
  const { t } = useTranslation("catalog");
  const format = useFormat();
  const { hard, soft } = scenario.budgets;

  function limit(name: keyof EventBudget, show: (value: number) => string) {
    return (
      hard[name] > 0 && (
        <Stat
          label={t(`limits.${name}`)}
          value={show(hard[name])}
          note={soft[name] > 0 && t("limits.soft", { limit: show(soft[name]) })}
        />
      )
    );
  }

  return (
    <>
      <Stats>
        <Stat label={t("points")} value={format.number(scenario.max_score)} note={format.list(scenario.suites)} />
        {limit("active_seconds", format.duration)}
        {limit("tool_calls", format.number)}
        {limit("requests", format.number)}
        {limit("tokens", format.compact)}
      </Stats>
      {scenario.thresholds.length > 0 && (
        <Panel flush title={t("thresholds.title")} description={t("thresholds.description")}>
          <DataTable
            caption={t("thresholds.title")}
            rows={scenario.thresholds}
            rowKey={({ name }) => name}
            columns={[
              { header: t("thresholds.name"), kind: "title", cell: ({ name }) => name },
              { header: t("thresholds.value"), cell: ({ value }) => value },
              { header: t("why"), kind: "prose", cell: ({ why }) => why },
            ]}
          />
        </Panel>
      )}
      {scenario.blind_play.length > 0 && <BlindPlay plays={scenario.blind_play} />}
    </>
  );
}

function BlindPlay({ plays }: { plays: AuditBlindPlay[] }) {
  const { t } = useTranslation(["catalog", "common"]);
  const format = useFormat();
  return (
    <Panel flush title={t("blind.title")} description={t("blind.description")}>
      <DataTable
        caption={t("blind.title")}
        rows={plays}
        rowKey={(play) => String(plays.indexOf(play))}
        columns={[
          {
            header: t("blind.player"),
            kind: "title",
            cell: (play) => (
              <TwoLines below={t("blind.instance", { version: play.scenario_version, seed: play.seed })}>
                {play.player}
              </TwoLines>
            ),
          },
          {
            header: t("blind.result"),
            cell: ({ passed }) => (
              <Status tone={passed ? "good" : "bad"} icon={passed ? CircleCheck : CircleX}>
                {t(passed ? "common:status.passed" : "common:status.notPassed")}
              </Status>
            ),
          },
          { header: t("common:score"), kind: "number", cell: ({ score }) => format.number(score) },
          { header: t("calls"), kind: "number", cell: ({ tool_calls }) => format.number(tool_calls) },
          { header: t("blind.note"), kind: "prose", cell: ({ note }) => note },
        ]}
      />
    </Panel>
  );
}
