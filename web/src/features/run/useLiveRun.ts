import { type Query, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useSyncExternalStore } from "react";
import { api, queryClient } from "@/api/client";
import type { RunDetail } from "@/api/schema";
import { isActive } from "@/ui/RunStatus";

const detailPath = "/api/v1/runs/{run}";
/** A stream that starts past any event sends only the run's description. */
const pastAnyEvent = 2_000_000_000;
const pollMs = 5_000;
const refreshMs = 600;

function detailQuery(run: string) {
  return api.queryOptions("get", detailPath, { params: { path: { run } } });
}

/** Returns a run, and keeps it and all that is shown of it current. */
export function useLiveRun(id: string) {
  // Polling covers a run that is not streamed, and a stream that a proxy has ended for good.
  const query = useQuery({
    ...detailQuery(id),
    refetchInterval: ({ state: { data } }) => (data && (data.status !== "ended" || data.resumable) ? pollMs : false),
  });
  useStream(id, query.data !== undefined && isActive(query.data));
  useRefresh(id, query.data?.events);
  return query;
}

function watchVisibility(changed: () => void) {
  document.addEventListener("visibilitychange", changed);
  return () => document.removeEventListener("visibilitychange", changed);
}

function useStream(id: string, active: boolean) {
  // Over HTTP/1.1 all of a browser's tabs share six connections.
  const visible = useSyncExternalStore(watchVisibility, () => !document.hidden);
  useEffect(() => {
    if (!active || !visible) return;
    const stream = new EventSource(`/api/v1/runs/${encodeURIComponent(id)}/stream?after=${pastAnyEvent}`);
    stream.addEventListener("run", ({ data }) => {
      const { queryKey } = detailQuery(id);
      // An answer that is on its way may be older.
      void queryClient.cancelQueries({ queryKey });
      queryClient.setQueryData(queryKey, JSON.parse(data as string) as RunDetail);
    });
    stream.addEventListener("end", () => stream.close());
    return () => stream.close();
  }, [id, active, visible]);
}

/** Refetches what is folded from the log whenever that has grown, one round at a time. */
function useRefresh(id: string, events: number | undefined) {
  const rounds = useRef({ seen: events, owed: false, running: false });
  useEffect(() => {
    const state = rounds.current;
    state.owed ||= state.seen !== undefined && state.seen !== events;
    state.seen = events;
    const predicate = ({ queryKey: [, path, init] }: Query) =>
      path !== detailPath && (init as { params?: { path?: { run?: string } } })?.params?.path?.run === id;
    void (async () => {
      while (state.owed && !state.running) {
        [state.owed, state.running] = [false, true];
        // An invalidation only joins a first fetch, whose answer may be older.
        state.owed = queryClient.isFetching({ predicate }) > 0;
        await queryClient.invalidateQueries({ predicate });
        await new Promise((resolve) => setTimeout(resolve, refreshMs));
        state.running = false;
      }
    })();
  }, [id, events]);
}
