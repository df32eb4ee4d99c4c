import type { operations } from "@/api/schema";
import { flag, oneOf, text, whole } from "@/lib/search";
import type { StatusName } from "@/ui/RunStatus";

type RunQuery = NonNullable<operations["listRuns"]["parameters"]["query"]>;

export const pageSize = 50;

const sortKeys = ["start", "score", "scenario", "label", "active_time", "tool_calls", "tokens"] as const;
export type SortKey = (typeof sortKeys)[number];

const statusQueries: Record<StatusName, RunQuery> = {
  passed: { passed: "true" },
  notPassed: { status: ["completed"], passed: "false" },
  gaveUp: { status: ["gave_up"] },
  censored: { status: ["budget_exhausted"] },
  failed: { status: ["failed"] },
  cancelled: { status: ["cancelled"] },
  interrupted: { status: ["interrupted"] },
  paused: { status: ["paused"] },
  running: { status: ["running"] },
  queued: { status: ["queued"] },
};

export const statusNames = Object.keys(statusQueries) as StatusName[];

/** All of the run list's state, as its URL holds it. */
export interface RunSearch {
  q?: string;
  status?: StatusName;
  scenario?: string;
  label?: string;
  owner?: string;
  batch?: string;
  deleted?: true;
  sort?: SortKey;
  order?: "asc";
  page?: number;
}

export function readRunSearch(search: Record<string, unknown>): RunSearch {
  return {
    q: text(search.q),
    status: oneOf(search.status, statusNames),
    scenario: text(search.scenario),
    label: text(search.label),
    owner: text(search.owner),
    batch: text(search.batch),
    deleted: flag(search.deleted),
    sort: oneOf(search.sort, sortKeys),
    order: oneOf(search.order, ["asc"]),
    page: whole(search.page, 2),
  };
}

export function isFiltered({ q, status, scenario, label, owner, batch }: RunSearch) {
  return Boolean(q || status || scenario || label || owner || batch);
}

export function queryOf({ q, status, page = 1, ...same }: RunSearch): RunQuery {
  return { ...same, ...(status && statusQueries[status]), search: q, limit: pageSize, offset: (page - 1) * pageSize };
}
