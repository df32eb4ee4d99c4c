import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const launchRoute = createRoute({ getParentRoute: () => appRoute, path: "/runs/new", component: NotFound });
