import type { TFunction } from "i18next";
import type { CompareDifference } from "@/api/schema";
import type { Measure } from "./search";

/** Rounds up to two digits, since the number rests on an estimate. */
function roughly(seeds: number) {
  const step = 10 ** Math.max(0, String(seeds).length - 2);
  return Math.ceil(seeds / step) * step;
}

/** Returns the entrant that is ahead by more than noise, if either is. It need not be the higher ranked. */
export function leaderOf(pair: CompareDifference, measure: Measure) {
  const contrast = pair[measure];
  if (!contrast?.significant) return undefined;
  return contrast.value < 0 ? pair.b : pair.a;
}

/** Says what the test found. Finding no difference never reads as finding the two equal. */
export function verdictOf(t: TFunction<"compare">, pair: CompareDifference, measure: Measure): string {
  const contrast = pair[measure];
  if (!contrast) return t("verdict.unpaired");
  const [count, name] = [contrast.seeds, leaderOf(pair, measure)];
  if (name !== undefined) return t(measure === "pass_rate" ? "verdict.passes" : "verdict.scores", { count, name });
  const advice =
    contrast.more_seeds === null ? t("verdict.narrow") : t("verdict.settle", { count: roughly(contrast.more_seeds) });
  return t("verdict.noise", { count, advice });
}
