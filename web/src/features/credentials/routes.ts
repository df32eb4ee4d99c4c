import { createRoute } from "@tanstack/react-router";
import { NotFound } from "@/app/Fallbacks";
import { appRoute } from "@/app/root";

export const credentialsRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "/credentials",
  component: NotFound,
});
