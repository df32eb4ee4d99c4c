import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const runRoute = createRoute({ getParentRoute: () => appRoute, path: "/runs/$runId", component: NotFound });
