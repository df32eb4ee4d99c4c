import { ArrowDown, ArrowUp, CircleHelp, Unlink } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { CompareContrast, CompareDifference } from "@/api/schema";
import { FilterSelect } from "@/features/runs/FilterSelect";
import { unknown, useFormat } from "@/i18n/format";
import { Status } from "@/ui/Badge";
import { DataTable } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import styles from "./Differences.module.css";
import { Interval, useWriting } from "./Interval";
import type { Shown } from "./Leaderboard";
import { Name } from "./Name";
import { usePlace } from "./place";
import type { Measure } from "./search";
import { usePaged } from "./usePaged";
import { leaderOf } from "./verdict";

/** Returns the round number that the axis goes to on each side of zero. */
function reachOf(contrasts: (CompareContrast | null)[], most: number) {
  const widest = Math.max(most / 100, ...contrasts.flatMap((each) => (each ? [-each.low, each.high] : [])));
  const step = 10 ** Math.floor(Math.log10(widest));
  return Math.min(most, Math.ceil(widest / step) * step);
}

export function Differences({ comparison, measure, chosen }: Shown & { chosen: CompareDifference }) {
  const { t } = useTranslation("compare");
  const format = useFormat();
  const [, change] = usePlace();
  const [only, setOnly] = useState<string>();
  const { differences, leaderboard, scale } = comparison;
  const { most, difference: write } = useWriting(measure, scale);
  const reach = reachOf(
    differences.map((pair) => pair[measure]),
    most,
  );
  const { rows, pager } = usePaged(
    differences.filter(({ a, b }) => only === undefined || only === a || only === b),
    10,
  );
  const pValue = (p?: number) => (p !== undefined && p < 0.001 ? "< 0.001" : (p?.toFixed(3) ?? unknown));
  return (
    <Panel
      flush
      title={t("differences.title")}
      description={t("differences.description")}
      footer={pager}
      actions={
        leaderboard.length > 3 && (
          <FilterSelect
            label={t("differences.only")}
            any={t("differences.all")}
            options={leaderboard.map(({ name }) => [name, name])}
            value={only}
            onChange={setOnly}
          />
        )
      }
    >
      <div className={styles.pairs}>
        <DataTable
          caption={t("differences.title")}
          rows={rows}
          rowKey={({ a, b }) => JSON.stringify([a, b])}
          columns={[
            {
              header: t("differences.pair"),
              kind: "title",
              cell: (pair) => (
                <button type="button" aria-pressed={pair === chosen} onClick={() => change({ a: pair.a, b: pair.b })}>
                  <Name>{pair.a}</Name>
                  <span className={styles.less}>
                    − <Name>{pair.b}</Name>
                  </span>
                </button>
              ),
            },
            {
              header: t("axis", {
                measure: t(measure === "pass_rate" ? "percentagePoints" : `measures.${measure}`),
                low: write(-reach),
                high: write(reach),
              }),
              kind: "prose",
              cell: ({ [measure]: contrast }) => (
                <Interval
                  figure={contrast}
                  axis={[-reach, reach]}
                  write={write}
                  tone={contrast?.significant ? "accent" : "neutral"}
                />
              ),
            },
            { header: t("seeds"), kind: "number", cell: (pair) => format.number(pair[measure]?.seeds ?? 0) },
            { header: t("differences.p"), kind: "number", cell: (pair) => pValue(pair[measure]?.adjusted_p) },
            { header: t("differences.verdict"), cell: (pair) => <Verdict pair={pair} measure={measure} /> },
          ]}
        />
      </div>
    </Panel>
  );
}

function Verdict({ pair, measure }: { pair: CompareDifference; measure: Measure }) {
  const { t } = useTranslation("compare");
  const leader = leaderOf(pair, measure);
  if (!pair[measure]) return <Status icon={Unlink}>{t("differences.unpaired")}</Status>;
  if (leader === undefined) return <Status icon={CircleHelp}>{t("differences.noise")}</Status>;
  return (
    <Status tone="accent" icon={leader === pair.a ? ArrowUp : ArrowDown}>
      {t(leader === pair.a ? "differences.firstHigher" : "differences.secondHigher")}
    </Status>
  );
}
