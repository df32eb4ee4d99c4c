import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "@/app/root";
import { text, whole } from "@/lib/search";
import { readRunSearch } from "./search";

const list = createRoute({
  getParentRoute: () => appRoute,
  path: "/runs",
  validateSearch: readRunSearch,
  component: lazyRouteComponent(() => import("./RunsPage")),
});

const batches = createRoute({
  getParentRoute: () => appRoute,
  path: "/runs/batches",
  validateSearch: (search): { q?: string; page?: number } => ({ q: text(search.q), page: whole(search.page, 2) }),
  component: lazyRouteComponent(() => import("./BatchesPage")),
});

export const runsRoutes = [list, batches] as const;
