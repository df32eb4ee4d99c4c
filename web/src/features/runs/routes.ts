import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const runsRoutes = [
  createRoute({ getParentRoute: () => appRoute, path: "/runs", component: NotFound }),
] as const;
