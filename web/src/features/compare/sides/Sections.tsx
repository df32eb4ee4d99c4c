import { Link } from "@tanstack/react-router";
import { CircleCheck, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { AnalysisCoverage, AnalysisScorecard, EventUsage, RunDetail } from "@/api/schema";
import { unknown, useFormat } from "@/i18n/format";
import { Status } from "@/ui/Badge";
import { RunScore, RunStatus, Seed, statusOf } from "@/ui/RunStatus";
import { align, type Both, each } from "./align";
import { Delta } from "./Delta";
import { type Line, Versus, type View } from "./Versus";

type Maybe = number | null | undefined;
const less = (a: Maybe, b: Maybe) => (a == null || b == null ? undefined : a - b);

interface Graded {
  view: View;
  cards: Both<AnalysisScorecard>;
}

export function Totals({ view }: { view: View }) {
  const { t } = useTranslation(["compare", "runs", "run", "common"]);
  const [a, b] = view.runs;
  const fact = (title: string, show: (run: RunDetail) => ReactNode, differs = true): Line => ({
    key: title,
    title,
    cells: [{ value: show(a) }, { value: show(b) }],
    differs,
  });
  const lines = [
    fact(t("sides.run"), ({ run_id: runId }) => (
      <Link to="/runs/$runId" params={{ runId }}>
        <code>{runId}</code>
      </Link>
    )),
    fact(t("run:facts.agent"), (run) => run.agent),
    fact(t("runs:seed"), (run) => (
      <>
        {run.scenario}@{run.scenario_version} · <Seed run={run} /> · {t(`common:sizes.${run.size}`)}
      </>
    )),
    fact(t("runs:columns.status"), (run) => <RunStatus run={run} />, statusOf(a) !== statusOf(b)),
    fact(t("sides.path"), (run) => run.path ?? unknown, a.path !== b.path),
    {
      ...fact(t("common:score"), (run) => <RunScore run={run} />),
      difference: <Delta value={less(a.score, b.score)} />,
    },
  ];
  return <Versus title={t("sides.totals")} lines={lines} view={view} />;
}

export function Dimensions({ view, cards }: Graded) {
  const { t } = useTranslation("compare");
  const format = useFormat();
  function scored(
    key: string,
    title: string,
    both: Both<{ score: number; max: number; why?: string; events?: number[] }>,
  ) {
    // A graded run that lacks a line got nothing from it.
    const difference = cards[0] && cards[1] && (both[0]?.score ?? 0) - (both[1]?.score ?? 0);
    const cells = each(both, ({ score, max, why, events }) => ({
      why,
      events,
      value: (
        <>
          {max === 0 ? format.signed(score) : format.number(score)}
          {max !== 0 && <span className="muted small"> / {format.number(max)}</span>}
        </>
      ),
    }));
    return { key, title, cells, difference: <Delta value={difference} />, differs: difference !== 0 };
  }
  const dimensions = align(
    each(cards, (card) => card.dimensions),
    ({ id }) => id,
  );
  const lines = dimensions.flatMap(({ key, either, both }): Line[] => {
    const below = align(
      each(both, (dimension) => dimension.lines),
      ({ title }) => title,
    ).map((line) => scored(`${key} ${line.key}`, line.either.title, line.both));
    const head = scored(key, either.title || either.id, both);
    return [{ ...head, heading: true, differs: head.differs || below.some(({ differs }) => differs) }, ...below];
  });
  return <Versus title={t("sides.dimensions")} lines={lines} view={view} />;
}

export function Deductions({ view, cards }: Graded) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const lines = align(
    each(cards, (card) => card.deductions),
    ({ id }) => id,
  ).map(({ key, either, both }): Line => {
    const difference = cards[0] && cards[1] && (both[1]?.points ?? 0) - (both[0]?.points ?? 0);
    return {
      key,
      title: <code>{either.id}</code>,
      cells: each(both, ({ points, why, events }) => ({ value: format.signed(-points), why, events })),
      difference: <Delta value={difference} />,
      differs: difference !== 0,
    };
  });
  return <Versus title={t("score.deductions")} lines={lines} view={view} />;
}

function Held({ holds, children }: { holds: boolean; children: string }) {
  return (
    <Status tone={holds ? "good" : "bad"} icon={holds ? CircleCheck : CircleX}>
      {children}
    </Status>
  );
}

export function Checks({ view, cards }: Graded) {
  const { t } = useTranslation(["run", "common"]);
  const checks = each(cards, (card) => card.checks?.map((check) => ({ ...check, event: card.checked_event })));
  const lines = align(checks, ({ id }) => id).map(({ key, either, both }): Line => ({
    key,
    title: <code>{either.id}</code>,
    cells: each(both, ({ passed, detail, event }) => ({
      value: <Held holds={passed}>{t(passed ? "common:status.passed" : "common:status.notPassed")}</Held>,
      why: passed ? undefined : detail,
      events: event ? [event] : [],
    })),
    differs: both[0]?.passed !== both[1]?.passed,
  }));
  return <Versus title={t("score.checks")} lines={lines} view={view} />;
}

export function Truth({ view, coverages }: { view: View; coverages: Both<AnalysisCoverage> }) {
  const { t } = useTranslation(["run", "compare"]);
  const nodes = align(
    each(coverages, (coverage) => coverage.nodes),
    ({ id }) => id,
  ).map(({ key, either, both }): Line => ({
    key,
    title: <code>{either.id}</code>,
    cells: each(both, ({ covered, why, events }) => ({
      value: <Held holds={covered}>{t(covered ? "truth.yes" : "truth.no")}</Held>,
      why: covered ? undefined : why,
      events,
    })),
    differs: both[0]?.covered !== both[1]?.covered,
  }));
  const head: Line = {
    key: "",
    heading: true,
    title: t("compare:sides.coverage"),
    cells: each(coverages, ({ covered, total }) => ({ value: t("truth.covered", { covered, total }) })),
    difference: <Delta value={less(...each(coverages, ({ covered }) => covered))} />,
    differs: nodes.some(({ differs }) => differs),
  };
  return nodes.length > 0 && <Versus title={t("truth.title")} lines={[head, ...nodes]} view={view} />;
}

const counted = [
  "active_seconds",
  "turns",
  "tool_calls",
  "requests",
  "input_tokens",
  "cached_tokens",
  "output_tokens",
  "reasoning_tokens",
] as const satisfies (keyof EventUsage)[];

export function Usage({ view }: { view: View }) {
  const { t } = useTranslation("compare");
  const format = useFormat();
  const lines = counted.flatMap((key): Line[] => {
    const [a, b] = [view.runs[0].usage[key], view.runs[1].usage[key]];
    if (a === null && b === null) return [];
    const write = key === "active_seconds" ? format.duration : format.number;
    const gap = less(a, b);
    // Using more is neither good nor bad, so this difference has no colour.
    const difference = gap ? (gap > 0 ? "+" : "-") + write(Math.abs(gap)) : <Delta value={gap} />;
    return [
      {
        key,
        title: t(`usage.${key}`),
        cells: [{ value: write(a) }, { value: write(b) }],
        difference,
        differs: a !== b,
      },
    ];
  });
  return <Versus title={t("usage.title")} lines={lines} view={view} />;
}
