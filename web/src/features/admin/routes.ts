import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "@/app/root";
import { text, whole } from "@/lib/search";

const admin = createRoute({
  getParentRoute: () => appRoute,
  path: "/admin",
  component: lazyRouteComponent(() => import("./AdminLayout")),
});

const monitor = createRoute({
  getParentRoute: () => admin,
  path: "/",
  component: lazyRouteComponent(() => import("./MonitorPage")),
});

const users = createRoute({
  getParentRoute: () => admin,
  path: "/users",
  validateSearch: (search): { q?: string; page?: number } => ({ q: text(search.q), page: whole(search.page, 2) }),
  component: lazyRouteComponent(() => import("./UsersPage")),
});

const settings = createRoute({
  getParentRoute: () => admin,
  path: "/settings",
  component: lazyRouteComponent(() => import("./ServerSettingsPage")),
});

export const adminRoutes = admin.addChildren([monitor, users, settings]);
