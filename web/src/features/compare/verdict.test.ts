import { createInstance } from "i18next";
import { expect, test } from "vitest";
import type { CompareContrast } from "@/api/schema";
import compare from "./locales/en";
import { verdictOf } from "./verdict";

const translator = createInstance();
await translator.init({ lng: "en", resources: { en: { compare } } });

function verdict(changes: Partial<CompareContrast> | null) {
  const usual = { value: 90, low: 10, high: 170, seeds: 10, p: 0.03, adjusted_p: 0.09, more_seeds: null };
  const score = changes && { ...usual, significant: false, ...changes };
  const pair = { a: "first", b: "second", mean_score: score, score_at_equal_budget: null, pass_rate: null };
  return verdictOf(translator.getFixedT("en", "compare"), { ...pair, reasons: [], unpaired: [] }, "mean_score");
}

test("the sign names the leader, whatever the ranks", () => {
  expect(verdict({ significant: true })).toContain("first scores higher");
  expect(verdict({ significant: true, value: -90 })).toContain("second scores higher");
});

test("an interval beside zero is no verdict without the corrected test", () => {
  expect(verdict({ more_seeds: 1234 })).toMatch(/within noise.*about 1,300 more seeds/);
});

test("a tie is not called equality", () => {
  expect(verdict({ value: 0 })).toContain("does not show that they are equal");
});

test("without a shared seed nothing is claimed", () => {
  expect(verdict(null)).toContain("no seed");
});
