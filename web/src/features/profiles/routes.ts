import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "@/app/root";
import { flag, text } from "@/lib/search";

export const profilesRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "/profiles",
  validateSearch: (search): { add?: true; credential?: string } => ({
    add: flag(search.add),
    credential: text(search.credential),
  }),
  component: lazyRouteComponent(() => import("./ProfilesPage")),
});
