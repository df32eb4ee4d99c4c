import { useTranslation } from "react-i18next";
import type { CompareDifference, CompareNote, Comparison } from "@/api/schema";
import { Disclosure } from "@/ui/Disclosure";
import { Notice } from "@/ui/Notice";
import { Differences } from "./Differences";
import { JudgeMisses } from "./JudgeMisses";
import { ByScenario, Leaderboard } from "./Leaderboard";
import { PairDetail } from "./PairDetail";
import { usePlace } from "./place";

export function Results({ comparison }: { comparison: Comparison }) {
  const { t } = useTranslation("compare");
  const [{ a, b, measure = "score_at_equal_budget" }] = usePlace();
  const { leaderboard } = comparison;
  const strangers = (pair: CompareDifference) => Number(pair.score_at_equal_budget === null);
  const differences = comparison.differences.toSorted((one, other) => strangers(one) - strangers(other));
  // The two may change places as more runs end.
  const pair = differences.find((each) => [a, b].includes(each.a) && [a, b].includes(each.b)) ?? differences[0];
  return (
    <>
      <Notes notes={comparison.notes} />
      <Leaderboard comparison={comparison} measure={measure} />
      {leaderboard.length === 1 && <Notice>{t("differences.alone")}</Notice>}
      {pair && <Differences comparison={{ ...comparison, differences }} measure={measure} chosen={pair} />}
      {pair && (
        <PairDetail key={JSON.stringify([pair.a, pair.b])} comparison={comparison} measure={measure} pair={pair} />
      )}
      {comparison.scenarios.length > 1 && <ByScenario comparison={comparison} measure={measure} />}
      {comparison.judge_misses.length > 0 && <JudgeMisses misses={comparison.judge_misses} />}
    </>
  );
}

/** Each kind of note has a translated title, over the particulars that the server gives in English. */
function Notes({ notes }: { notes: CompareNote[] }) {
  const { t } = useTranslation("compare");
  const titles: Record<string, string> = t("notes", { returnObjects: true });
  return [...new Set(notes.map(({ kind }) => kind))].map((kind) => {
    const [first, ...rest] = notes.flatMap((note) => (note.kind === kind ? note.text : []));
    return (
      <Notice key={kind} tone={kind === "forks" || kind === "inference" ? "neutral" : "warn"} title={titles[kind]}>
        {first}
        {rest.length > 0 && <Disclosure summary={t("moreNotes", { more: rest.length })}>{rest.join("\n")}</Disclosure>}
      </Notice>
    );
  });
}
