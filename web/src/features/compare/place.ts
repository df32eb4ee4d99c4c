import { getRouteApi } from "@tanstack/react-router";
import type { CompareSearch } from "./search";

const route = getRouteApi("/app/compare");

/** Returns what the page's URL holds, and a function that changes part of it. */
export function usePlace() {
  const navigate = route.useNavigate();
  const change = (changes: CompareSearch) =>
    void navigate({ search: (search) => ({ ...search, ...changes }), replace: true, resetScroll: false });
  return [route.useSearch(), change] as const;
}
