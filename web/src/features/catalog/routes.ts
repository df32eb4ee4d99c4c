import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const catalogRoutes = [
  createRoute({ getParentRoute: () => appRoute, path: "/scenarios", component: NotFound }),
] as const;
