import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const settingsRoute = createRoute({ getParentRoute: () => appRoute, path: "/settings", component: NotFound });
