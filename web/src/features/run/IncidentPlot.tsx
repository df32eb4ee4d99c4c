import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { Panel } from "@/ui/Panel";
import { useRunPath } from "./place";
import { Plot } from "./Plot";

interface Props {
  events: number;
  /** The event up to which the incident is shown. The default is all of it. */
  through?: number;
  onPick?: (event: number) => void;
}

/** Shows nothing for a scenario that has no live incident. */
export function IncidentPlot({ events, through, onPick }: Props) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const incident = api.useQuery("get", "/api/v1/runs/{run}/world", useRunPath()).data?.incident;
  const now = incident?.readings.findLast(({ event }) => event <= (through ?? events)) ?? incident?.readings[0];
  if (!incident || !now) return null;
  const measures = [
    { key: "success", tone: "accent" },
    { key: "error_budget", tone: "warn" },
    { key: "integrity", tone: "good" },
  ] as const;
  return (
    <Panel
      title={t("incident.title")}
      actions={
        <span className="muted small numeric">
          {t(`incident.phases.${now.phase}`)} · {t("incident.tick", { tick: now.tick, horizon: incident.horizon })}
        </span>
      }
    >
      <Plot
        label={t("incident.title")}
        width={events}
        height={1}
        formatY={format.percent}
        cursor={through}
        onPick={onPick}
        series={[
          ...measures.map(({ key, tone }) => ({
            tone,
            name: t(`incident.${key}`),
            text: format.percent(now[key], 1),
            points: incident.readings.map((reading) => [reading.event, Math.max(0, reading[key])] as const),
          })),
          {
            tone: "neutral",
            dashed: true,
            name: t("incident.objective"),
            text: format.percent(incident.objective, 2),
            points: [[0, incident.objective]],
          },
        ]}
      />
    </Panel>
  );
}
