import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { RunDetail } from "@/api/schema";
import { Owner } from "@/features/runs/RunTable";
import { useFormat } from "@/i18n/format";
import { Fact, FactList } from "@/ui/Facts";
import { Panel } from "@/ui/Panel";

export function About({ run }: { run: RunDetail }) {
  const { t } = useTranslation(["run", "common"]);
  const format = useFormat();
  const { inference, parent } = run;
  const parameters = (
    ["reasoning_effort", "temperature", "top_p", "max_output_tokens", "service_tier"] as const
  ).flatMap((name) => (inference?.[name] == null ? [] : `${name}=${inference[name]}`));
  return (
    <Panel title={t("facts.title")}>
      <FactList>
        <Fact label={t("facts.agent")}>{run.agent}</Fact>
        {parameters.length > 0 && (
          <Fact label={t("facts.parameters")}>
            <code>{parameters.join(" ")}</code>
          </Fact>
        )}
        <Fact label={t("facts.scenario")}>
          {run.scenario} {run.scenario_version}
        </Fact>
        <Fact label={t("facts.size")}>{t(`common:sizes.${run.size}`)}</Fact>
        {run.suite && (
          <Fact label={t("facts.suite")}>{[run.suite, run.suite_version, run.split].filter(Boolean).join(" ")}</Fact>
        )}
        {run.judge && <Fact label={t("facts.judge")}>{run.judge.agent}</Fact>}
        {parent && (
          <Fact label={t("facts.parent")}>
            <Link to="/runs/$runId" params={{ runId: parent.run_id }} search={{ tab: "replay", at: parent.events }}>
              {t("facts.afterTurn", { run: parent.run_id, turn: parent.turn })}
            </Link>
          </Fact>
        )}
        <Fact label={t("facts.batch")}>
          <Link to="/runs" search={{ batch: run.batch_id }}>
            <code>{run.batch_id}</code>
          </Link>
        </Fact>
        <Fact label={t("facts.owner")}>
          <Owner name={run.owner_name} />
        </Fact>
        <Fact label={t("facts.turns")}>{format.number(run.usage.turns)}</Fact>
        <Fact label={t("facts.events")}>{format.number(run.events)}</Fact>
        {Boolean(run.resumes) && <Fact label={t("facts.resumes")}>{format.number(run.resumes)}</Fact>}
        <Fact label={t("facts.platform")}>{run.platform_version}</Fact>
        {run.image_digest && (
          <Fact label={t("facts.image")}>
            <code title={run.image_digest}>{run.image_digest.replace("sha256:", "").slice(0, 12)}</code>
          </Fact>
        )}
      </FactList>
    </Panel>
  );
}
