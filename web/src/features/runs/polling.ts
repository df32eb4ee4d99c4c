import type { Run, RunCounts } from "@/api/schema";
import { isActive } from "@/ui/RunStatus";

/** How often to ask again. Even a quiet list can gain a run from the command line. */
export function pollEvery(active: boolean | undefined) {
  return active ? 1_500 : 10_000;
}

export const pollRuns = (query: { state: { data?: { runs: Run[] } } }) =>
  pollEvery(query.state.data?.runs.some(isActive));

export const hasActive = (counts: RunCounts | undefined) => counts && counts.queued + counts.running > 0;
