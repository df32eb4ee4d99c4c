import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { CompareDifference, CompareInstance, CompareInstanceRun, CompareUnpaired } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { DataTable, TwoLines } from "@/ui/DataTable";
import { Notice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { RunScore, RunStatus, Seed } from "@/ui/RunStatus";
import type { Shown } from "./Leaderboard";
import { Delta } from "./sides/Delta";
import { usePaged } from "./usePaged";
import { leaderOf, verdictOf } from "./verdict";

const seedsNamed = 12;

/** One pair of entrants: the verdict in words, what sets them apart, and their runs seed by seed. */
export function PairDetail({ comparison, measure, pair }: Shown & { pair: CompareDifference }) {
  const { t } = useTranslation("compare");
  const contrast = pair[measure];
  const misleading = contrast && !contrast.significant && (contrast.low > 0 || contrast.high < 0);
  return (
    <>
      <div aria-live="polite">
        <Notice
          tone={leaderOf(pair, measure) === undefined ? "neutral" : "accent"}
          title={t("pair.title", { a: pair.a, b: pair.b })}
        >
          <p>{verdictOf(t, pair, measure)}</p>
          {misleading && <p>{t("verdict.uncorrected")}</p>}
          {pair.unpaired.map((unpaired, index) => (
            <Unpaired key={index} {...unpaired} />
          ))}
        </Notice>
      </div>
      <Reasons pair={pair} />
      <Meetings pair={pair} instances={comparison.instances} />
    </>
  );
}

function Unpaired({ only, scenario, seeds, held_out: secret }: CompareUnpaired) {
  const { t } = useTranslation("compare");
  const named = seeds.slice(0, seedsNamed).join(", ") + (seeds.length > seedsNamed ? "…" : "");
  return (
    <p>
      {t("pair.unpaired", { count: seeds.length + secret, name: only, scenario })} {named && `(${named})`}
    </p>
  );
}

/** Shortens a label in its middle, for a column's header. */
function brief(name: string) {
  const letters = [...name];
  return letters.length > 28 ? letters.toSpliced(12, letters.length - 27, "…").join("") : name;
}

function Reasons({ pair }: { pair: CompareDifference }) {
  const { t } = useTranslation(["compare", "runs"]);
  const format = useFormat();
  return (
    pair.reasons.length > 0 && (
      <Panel flush title={t("reasons.title")} description={t("reasons.description")}>
        <DataTable
          caption={t("reasons.title")}
          rows={pair.reasons}
          rowKey={({ kind, scenario, id }) => `${kind} ${scenario} ${id}`}
          columns={[
            { header: t("reasons.flaw"), kind: "title", cell: ({ id }) => <code>{id}</code> },
            { header: t("reasons.kind"), cell: ({ kind }) => t(`reasons.kinds.${kind}`) },
            { header: t("runs:columns.scenario"), cell: ({ scenario }) => scenario },
            { header: brief(pair.a), kind: "number", cell: ({ a }) => format.percent(a) },
            { header: brief(pair.b), kind: "number", cell: ({ b }) => format.percent(b) },
          ]}
        />
      </Panel>
    )
  );
}

/** Sets the runs of each shared seed against each other in order. Whoever has fewer lends their last again. */
function meetingsOf(pair: CompareDifference, instances: CompareInstance[]) {
  return instances.flatMap((instance) => {
    const of = (name: string) => instance.runs.filter(({ entrant }) => entrant === name);
    const [ofA, ofB] = [of(pair.a), of(pair.b)];
    const count = Math.max(ofA.length, ofB.length);
    return Array.from({ length: count }, (_, index) => {
      const [a, b] = [ofA[index] ?? ofA.at(-1), ofB[index] ?? ofB.at(-1)];
      return a && b ? [{ instance, a, b, repeat: count > 1 && index + 1 }] : [];
    }).flat();
  });
}

function Meetings({ pair, instances }: { pair: CompareDifference; instances: CompareInstance[] }) {
  const { t } = useTranslation(["compare", "runs"]);
  const { rows, pager } = usePaged(meetingsOf(pair, instances), 20);
  return (
    rows.length > 0 && (
      <Panel flush title={t("pair.runs")} description={t("pair.runsHint")} footer={pager}>
        <DataTable
          caption={t("pair.runs")}
          rows={rows}
          rowKey={({ a, b }) => a.run_id + b.run_id}
          columns={[
            {
              header: t("runs:seed"),
              kind: "title",
              cell: ({ instance, a, b, repeat }) => (
                <TwoLines below={repeat && t("runs:repeat", { repeat })}>
                  <Link to="/compare/runs" search={{ a: a.run_id, b: b.run_id }}>
                    {instance.scenario} · <Seed run={instance} />
                  </Link>
                </TwoLines>
              ),
            },
            { header: brief(pair.a), cell: ({ a }) => <Result run={a} /> },
            { header: brief(pair.b), cell: ({ b }) => <Result run={b} /> },
            { header: t("difference"), kind: "number", cell: ({ a, b }) => <Delta value={a.score - b.score} /> },
          ]}
        />
      </Panel>
    )
  );
}

function Result({ run }: { run: CompareInstanceRun }) {
  const standing = { ...run, status: "ended" } as const;
  return (
    <TwoLines below={<RunStatus run={standing} />}>
      <RunScore run={standing} />
    </TwoLines>
  );
}
