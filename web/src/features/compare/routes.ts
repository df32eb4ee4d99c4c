import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "@/app/root";
import { flag, text } from "@/lib/search";
import { readCompareSearch } from "./search";

const comparison = createRoute({
  getParentRoute: () => appRoute,
  path: "/compare",
  validateSearch: readCompareSearch,
  component: lazyRouteComponent(() => import("./ComparePage")),
});

const sideBySide = createRoute({
  getParentRoute: () => appRoute,
  path: "/compare/runs",
  validateSearch: (search): { a?: string; b?: string; differing?: true } => ({
    a: text(search.a),
    b: text(search.b),
    differing: flag(search.differing),
  }),
  component: lazyRouteComponent(() => import("./sides/SidesPage")),
});

export const compareRoutes = [comparison, sideBySide] as const;
