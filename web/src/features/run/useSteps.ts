import { useQuery } from "@tanstack/react-query";
import { bodyOf, client, queryClient } from "@/api/client";
import type { ReplayRow } from "@/api/schema";
import { useRunPath } from "./place";
import { stepsOf } from "./steps";

/** Returns the transcript. A log only grows, so a refetch asks for just the new rows. */
export function useSteps() {
  const path = useRunPath();
  const queryKey = ["outline", "", path];
  return useQuery({
    queryKey,
    async queryFn() {
      const known = queryClient.getQueryData<{ rows: ReplayRow[]; steps: unknown }>(queryKey)?.rows ?? [];
      const params = { ...path.params, query: { after: known.length } };
      const rows = known.concat((await bodyOf(client.GET("/api/v1/runs/{run}/outline", { params }))).rows);
      return { rows, steps: stepsOf(rows) };
    },
    structuralSharing: false,
  });
}
