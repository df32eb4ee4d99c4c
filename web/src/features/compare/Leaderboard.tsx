import { useTranslation } from "react-i18next";
import type { CompareCounts, CompareEntry, Comparison } from "@/api/schema";
import { unknown, useFormat } from "@/i18n/format";
import { Segmented } from "@/ui/Choice";
import { DataTable, TwoLines } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { Interval, useWriting } from "./Interval";
import { Name } from "./Name";
import { usePlace } from "./place";
import { type Measure, measures } from "./search";

export interface Shown {
  comparison: Comparison;
  measure: Measure;
}

export function Leaderboard({ comparison: { leaderboard, scale, confidence, scenarios }, measure }: Shown) {
  const { t } = useTranslation(["compare", "runs"]);
  const format = useFormat();
  const [, change] = usePlace();
  const { most, value: write } = useWriting(measure, scale);
  const repeats = leaderboard.map(({ pass_k: chances }) => chances.length).filter((count) => count > 1);
  const k = Math.min(...repeats);
  return (
    <Panel
      flush
      title={t("board.title")}
      description={format.list(scenarios.map(({ name, version }) => `${name}@${version}`))}
      actions={
        <Segmented
          label={t("board.measure")}
          value={measure}
          options={measures.map((value) => ({ value, label: t(`measures.${value}`) }))}
          onChange={(next) => change({ measure: next })}
        />
      }
      footer={
        <p className="muted small">
          {t(`measureHints.${measure}`)} {t("board.hint", { confidence: format.percent(confidence) })}
        </p>
      }
    >
      <DataTable
        caption={t("board.title")}
        rows={leaderboard}
        rowKey={({ name }) => name}
        columns={[
          {
            header: t("runs:columns.label"),
            kind: "title",
            cell: ({ name, agent }) => (
              <TwoLines below={agent !== name && <Name>{agent}</Name>}>
                <Name>{name}</Name>
              </TwoLines>
            ),
          },
          {
            header: t("axis", { measure: t(`measures.${measure}`), low: write(0), high: write(most) }),
            kind: "prose",
            cell: (entry) => <Interval figure={entry[measure]} axis={[0, most]} write={write} />,
          },
          {
            header: t("board.graded"),
            kind: "number",
            cell: (entry) => <Counts counts={entry.runs} seeds={entry[measure]?.seeds ?? 0} />,
          },
          measure !== "pass_rate" && {
            header: t("measures.pass_rate"),
            kind: "number",
            cell: ({ pass_rate: rate }) => (
              <TwoLines
                below={rate && t("between", { low: format.percent(rate.low), high: format.percent(rate.high) })}
              >
                {format.percent(rate?.value)}
              </TwoLines>
            ),
          },
          repeats.length > 0 && {
            header: t("board.passK", { k }),
            kind: "number",
            minor: true,
            cell: ({ pass_k: { [k - 1]: chance } }) =>
              chance
                ? `${format.percent(chance.pass_at_k?.value)} / ${format.percent(chance.pass_hat_k?.value)}`
                : unknown,
          },
          {
            header: t("board.time"),
            kind: "number",
            minor: true,
            cell: (entry) => format.duration(entry.time_to_solve.median_seconds),
          },
          leaderboard.some((entry) => entry.tokens_per_pass !== null) && {
            header: t("board.tokens"),
            kind: "number",
            minor: true,
            cell: (entry) => format.compact(entry.tokens_per_pass),
          },
        ]}
      />
    </Panel>
  );
}

function Counts({ counts, seeds }: { counts: CompareCounts; seeds: number }) {
  const { t } = useTranslation("compare");
  const format = useFormat();
  const exceptions = (["censored", "failed", "cancelled", "unfinished"] as const).filter((kind) => counts[kind] > 0);
  return (
    <TwoLines
      below={
        <>
          {t("board.seeds", { count: seeds })}
          {exceptions.map((kind) => (
            <div key={kind}>{t(`counts.${kind}`, { runs: counts[kind] })}</div>
          ))}
        </>
      }
    >
      {format.number(counts.graded)} / {format.number(counts.total)}
    </TwoLines>
  );
}

export function ByScenario({ comparison: { leaderboard, scenarios }, measure }: Shown) {
  const { t } = useTranslation(["compare", "runs"]);
  return (
    <Panel flush title={t("board.byScenario")}>
      <DataTable
        caption={t("board.byScenario")}
        rows={leaderboard}
        rowKey={({ name }) => name}
        columns={[
          { header: t("runs:columns.label"), kind: "title", cell: ({ name }) => <Name>{name}</Name> },
          ...scenarios.map(({ name, max_score: scale }) => ({
            header: name,
            kind: "number" as const,
            cell: (entry: CompareEntry) => <OnScenario {...{ entry, name, scale, measure }} />,
          })),
        ]}
      />
    </Panel>
  );
}

function OnScenario(props: { entry: CompareEntry; name: string; scale: number; measure: Measure }) {
  const { t } = useTranslation("compare");
  const { value: write } = useWriting(props.measure, props.scale);
  const figure = props.entry.scenarios.find(({ scenario }) => scenario === props.name)?.[props.measure];
  if (!figure) return <span className="muted">{unknown}</span>;
  return (
    <TwoLines below={t("between", { low: write(figure.low), high: write(figure.high) })}>
      {write(figure.value)}
    </TwoLines>
  );
}
