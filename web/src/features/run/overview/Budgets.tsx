import { useSyncExternalStore } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { RunDetail } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Stack } from "@/ui/Layout";
import { Meter, pressure } from "@/ui/Meter";
import { Panel } from "@/ui/Panel";
import { everySecond } from "@/ui/Time";
import { limitsOf, tokensOf } from "../limits";

/** The log's clock moves only with events, and the run's goes on while it waits for a turn. */
function useActiveSeconds(run: RunDetail) {
  const running = run.status === "running";
  const { data: last } = api.useQuery(
    "get",
    "/api/v1/runs/{run}/events/{seq}",
    { params: { path: { run: run.run_id, seq: run.events } } },
    { enabled: running && run.agent === "external", staleTime: "static", gcTime: 0 },
  );
  const now = useSyncExternalStore(everySecond, () => Math.floor(Date.now() / 1000));
  const waited = running && last?.type === "provider.request" ? now - Date.parse(last.time) / 1000 : 0;
  return run.usage.active_seconds + Math.max(0, waited);
}

export function Budgets({ run }: { run: RunDetail }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const used = { ...run.usage, tokens: tokensOf(run.usage), active_seconds: useActiveSeconds(run) };
  return (
    <Panel title={t("budget.panel")}>
      <Stack gap={3}>
        {limitsOf(run).map(({ stored }) => {
          const [spent, soft, hard] = [used[stored], run.budgets.soft[stored], run.budgets.hard[stored]];
          const show = { active_seconds: format.duration, tokens: format.compact }[stored as string] ?? format.number;
          return (
            <Meter
              key={stored}
              label={t(`budget.${stored}`)}
              value={spent ?? 0}
              max={hard}
              mark={soft}
              tone={pressure(spent ?? 0, hard)}
              text={`${show(spent)} / ${hard ? show(hard) : t("budget.unlimited")}`}
            />
          );
        })}
      </Stack>
      {run.warnings.map(({ text }, index) => (
        <p key={index} className="muted small">
          {text}
        </p>
      ))}
    </Panel>
  );
}
