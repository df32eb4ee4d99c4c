import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const compareRoutes = [
  createRoute({ getParentRoute: () => appRoute, path: "/compare", component: NotFound }),
] as const;
