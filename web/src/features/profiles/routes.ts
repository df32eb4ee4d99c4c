import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const profilesRoute = createRoute({ getParentRoute: () => appRoute, path: "/profiles", component: NotFound });
