import { Circle, CircleDot } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { AnalysisCount, AnalysisLatency, AnalysisTelemetry, EventUsage } from "@/api/schema";
import { unknown, useFormat } from "@/i18n/format";
import { Panel } from "@/ui/Panel";
import { Stat, Stats } from "@/ui/Stat";
import { Finding, Findings } from "../Findings";
import { useGo } from "../place";
import { Plot, type Series } from "../Plot";

export function Timings({ telemetry, usage }: { telemetry: AnalysisTelemetry; usage: EventUsage }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const time = (milliseconds: number) => format.duration(milliseconds / 1000);
  const latency = (of: AnalysisLatency | null) => ({
    value: of ? time(of.mean_ms) : unknown,
    note: of && t("telemetry.spread", { p95: time(of.p95_ms), max: time(of.max_ms) }),
  });
  return (
    <Stats>
      <Stat label={t("telemetry.providerLatency")} {...latency(telemetry.provider_latency)} />
      <Stat label={t("telemetry.toolLatency")} {...latency(telemetry.tool_latency)} />
      <Stat
        label={t("telemetry.attempts")}
        value={format.number(telemetry.attempts)}
        note={t("telemetry.backoff", { time: time(telemetry.backoff_ms) })}
      />
      <Stat
        label={t("telemetry.input")}
        value={format.compact(usage.input_tokens)}
        note={usage.cached_tokens !== null && t("telemetry.cached", { tokens: format.compact(usage.cached_tokens) })}
      />
      <Stat
        label={t("telemetry.output")}
        value={format.compact(usage.output_tokens)}
        note={
          usage.reasoning_tokens !== null &&
          t("telemetry.reasoning", { tokens: format.compact(usage.reasoning_tokens) })
        }
      />
      <Stat label={t("telemetry.throughput")} value={format.number(telemetry.output_tokens_per_second, 1)} />
    </Stats>
  );
}

/** Shows nothing for an agent that is sent no context. */
export function Context({ telemetry, trigger }: { telemetry: AnalysisTelemetry; trigger?: number }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const go = useGo();
  const { turns } = telemetry;
  const peak = turns.reduce((most, turn) => Math.max(most, turn.context_characters), 0);
  if (peak === 0) return null;
  const series: Series[] = [
    {
      name: t("telemetry.peak"),
      text: format.compact(peak),
      tone: "accent",
      points: turns.map((turn, index) => [index, turn.context_characters]),
    },
  ];
  // Far below the trigger, it would flatten the line.
  if (trigger && trigger < 2 * peak) {
    series.push({
      name: t("telemetry.trigger"),
      text: format.compact(trigger),
      tone: "neutral",
      dashed: true,
      points: [[0, trigger]],
    });
  }
  return (
    <Panel title={t("telemetry.context")}>
      <Plot
        label={t("telemetry.context")}
        series={series}
        width={turns.length}
        height={Math.max(peak, series.length > 1 ? (trigger ?? 0) : 0)}
        formatY={format.compact}
        onPick={(turn) => go({ tab: "replay", at: turns[turn - 1]?.event })}
      />
    </Panel>
  );
}

export function Habits({ telemetry }: { telemetry: AnalysisTelemetry }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const { compactions, self_verification: edits, retired_characters: retired } = telemetry;
  const counts = {
    duplicateCalls: telemetry.duplicate_calls,
    duplicateReads: telemetry.duplicate_reads,
    truncated: telemetry.truncated_results,
    blindWrites: telemetry.blind_writes,
    verified: edits.verified,
    unverified: edits.unverified,
    failedAttempts: telemetry.failed_attempts,
    compactions: { count: compactions.length, events: compactions.map(({ event }) => event) },
    overflows: telemetry.overflow_recoveries,
  } satisfies Record<string, AnalysisCount>;
  return (
    <Panel title={t("telemetry.title")}>
      <Findings>
        {(Object.keys(counts) as (keyof typeof counts)[]).map((key) => (
          <Finding
            key={key}
            icon={counts[key].count > 0 ? CircleDot : Circle}
            tone={counts[key].count > 0 ? "accent" : "neutral"}
            title={t(`telemetry.counts.${key}`)}
            why={
              key === "compactions" && retired > 0 && t("telemetry.retired", { characters: format.compact(retired) })
            }
            events={counts[key].events}
            value={format.number(counts[key].count)}
          />
        ))}
      </Findings>
    </Panel>
  );
}
