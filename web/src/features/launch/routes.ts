import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "@/app/root";
import { text } from "@/lib/search";

export const launchRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "/runs/new",
  validateSearch: (search): { target?: string; profile?: string } => ({
    target: text(search.target),
    profile: text(search.profile),
  }),
  component: lazyRouteComponent(() => import("./LaunchPage")),
});
