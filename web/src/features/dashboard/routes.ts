import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const dashboardRoute = createRoute({ getParentRoute: () => appRoute, path: "/", component: NotFound });
