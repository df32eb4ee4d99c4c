import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "@/app/root";

export const credentialsRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "/credentials",
  component: lazyRouteComponent(() => import("./CredentialsPage")),
});
