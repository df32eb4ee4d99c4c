import { useTranslation } from "react-i18next";
import type { RunDetail } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Stack } from "@/ui/Layout";
import { Meter, pressure } from "@/ui/Meter";
import { Panel } from "@/ui/Panel";
import { limitsOf, tokensOf } from "../limits";

export function Budgets({ run }: { run: RunDetail }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const used = { ...run.usage, tokens: tokensOf(run.usage) };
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
