import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const adminRoutes = createRoute({ getParentRoute: () => appRoute, path: "/admin", component: NotFound });
