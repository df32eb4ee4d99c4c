import { createRootRoute, createRoute, Outlet, redirect } from "@tanstack/react-router";
import { queryClient } from "@/api/client";
import { sessionQuery } from "@/api/session";
import { ConfirmProvider } from "@/ui/Confirm";
import { Toasts } from "@/ui/Toast";
import { NotFound } from "./Fallbacks";
import { Shell } from "./Shell";

export const rootRoute = createRootRoute({
  component: () => (
    <ConfirmProvider>
      <Outlet />
      <Toasts />
    </ConfirmProvider>
  ),
});

/** The parent of every page that needs a sign-in. */
export const appRoute = createRoute({
  getParentRoute: () => rootRoute,
  id: "app",
  async beforeLoad({ location }) {
    const session = await queryClient.ensureQueryData(sessionQuery);
    if (session.account) return;
    if (session.setup_needed) throw redirect({ to: "/setup" });
    throw redirect({ to: "/sign-in", search: { next: location.href === "/" ? undefined : location.href } });
  },
  component: Shell,
});

export const notFoundRoute = createRoute({ getParentRoute: () => appRoute, path: "$", component: NotFound });
