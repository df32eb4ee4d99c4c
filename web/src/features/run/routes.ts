import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "@/app/root";
import { oneOf, whole } from "@/lib/search";

export const tabs = ["overview", "replay", "graph", "analysis", "report"] as const;

export interface RunSearch {
  tab?: (typeof tabs)[number];
  /** Where the replay stands. Without it, the replay follows the end of the log. */
  at?: number;
  /** The event that is shown over the page. */
  event?: number;
}

export const runRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "/runs/$runId",
  validateSearch: (search): RunSearch => ({
    tab: oneOf(search.tab, tabs),
    at: whole(search.at, 1),
    event: whole(search.event, 1),
  }),
  component: lazyRouteComponent(() => import("./RunPage")),
});
