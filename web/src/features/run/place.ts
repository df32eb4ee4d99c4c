import { getRouteApi } from "@tanstack/react-router";
import { useCallback } from "react";
import type { RunSearch } from "./routes";

export const route = getRouteApi("/app/runs/$runId");

/** The request options that name the page's run. */
export function useRunPath() {
  return { params: { path: { run: route.useParams().runId } } };
}

/** Returns a function that changes part of the page's URL, and leaves it scrolled as it is. */
export function useGo() {
  const navigate = route.useNavigate();
  return useCallback(
    (changes: RunSearch, replace = false) =>
      void navigate({ search: (search) => ({ ...search, ...changes }), replace, resetScroll: false }),
    [navigate],
  );
}
