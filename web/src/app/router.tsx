import { createRouter } from "@tanstack/react-router";
import { onSignedOut, queryClient } from "@/api/client";
import type { Session } from "@/api/schema";
import { sessionQuery } from "@/api/session";
import { adminRoutes } from "@/features/admin/routes";
import { authRoutes } from "@/features/auth/routes";
import { catalogRoutes } from "@/features/catalog/routes";
import { compareRoutes } from "@/features/compare/routes";
import { credentialsRoute } from "@/features/credentials/routes";
import { dashboardRoute } from "@/features/dashboard/routes";
import { launchRoute } from "@/features/launch/routes";
import { profilesRoute } from "@/features/profiles/routes";
import { runRoute } from "@/features/run/routes";
import { runsRoutes } from "@/features/runs/routes";
import { settingsRoute } from "@/features/settings/routes";
import { Loading } from "@/ui/States";
import { Crash, NotFound } from "./Fallbacks";
import { appRoute, notFoundRoute, rootRoute } from "./root";

const routeTree = rootRoute.addChildren([
  ...authRoutes,
  appRoute.addChildren([
    dashboardRoute,
    ...runsRoutes,
    launchRoute,
    runRoute,
    ...compareRoutes,
    ...catalogRoutes,
    profilesRoute,
    credentialsRoute,
    settingsRoute,
    adminRoutes,
    notFoundRoute,
  ]),
]);

export const router = createRouter({
  routeTree,
  defaultPreload: "intent",
  scrollRestoration: true,
  search: { strict: true },
  defaultPendingComponent: () => <Loading />,
  defaultErrorComponent: Crash,
  defaultNotFoundComponent: NotFound,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}

onSignedOut(() => {
  const session = queryClient.getQueryData<Session>(sessionQuery.queryKey);
  if (!session?.account) return;
  queryClient.setQueryData(sessionQuery.queryKey, { ...session, account: null });
  void router.navigate({ to: "/sign-in", search: { next: router.state.location.href, ended: true }, replace: true });
});
