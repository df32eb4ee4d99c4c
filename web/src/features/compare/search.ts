import { oneOf, text, texts } from "@/lib/search";

export const measures = ["score_at_equal_budget", "mean_score", "pass_rate"] as const;
export type Measure = (typeof measures)[number];

export const sizes = ["full", "small"] as const;
export const splits = ["development", "validation", "held-out"] as const;

/** The server compares no more labels at once. */
export const mostLabels = 40;

/** Which runs are compared. */
export interface Field {
  label?: string[];
  batch?: string[];
  scenario?: string;
  size?: (typeof sizes)[number];
  split?: (typeof splits)[number];
  owner?: string;
}

/** All of the comparison's state, as its URL holds it. */
export interface CompareSearch extends Field {
  measure?: Measure;
  /** The entrants of the pair that is shown in detail. */
  a?: string;
  b?: string;
}

export function readCompareSearch(search: Record<string, unknown>): CompareSearch {
  const distinct = (value: unknown) => texts([...new Set(texts(value))]);
  return {
    label: distinct(search.label),
    batch: distinct(search.batch),
    scenario: text(search.scenario),
    size: oneOf(search.size, sizes),
    split: oneOf(search.split, splits),
    owner: text(search.owner),
    measure: oneOf(search.measure, measures),
    a: text(search.a),
    b: text(search.b),
  };
}

export function queryOf({ label, batch, scenario, size, split, owner }: Field) {
  return { label, batch, scenario: texts(scenario), size, split, owner };
}

export function toggled(chosen: string[] = [], name: string) {
  return texts(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);
}
