import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "@/app/root";
import { oneOf } from "@/lib/search";

export const scenarioTabs = ["overview", "audit", "calibration", "task"] as const;

const list = createRoute({
  getParentRoute: () => appRoute,
  path: "/scenarios",
  component: lazyRouteComponent(() => import("./CatalogPage")),
});

const scenario = createRoute({
  getParentRoute: () => appRoute,
  path: "/scenarios/$name",
  validateSearch: (search): { tab?: (typeof scenarioTabs)[number] } => ({ tab: oneOf(search.tab, scenarioTabs) }),
  component: lazyRouteComponent(() => import("./ScenarioPage")),
});

export const catalogRoutes = [list, scenario] as const;
