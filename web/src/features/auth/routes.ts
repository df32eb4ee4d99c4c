import { createRoute, lazyRouteComponent, redirect } from "@tanstack/react-router";
import { queryClient } from "@/api/client";
import { sessionQuery } from "@/api/session";
import { rootRoute } from "@/app/root";
import { flag, localPath } from "@/lib/search";

interface Search {
  /** Where to go after signing in. */
  next?: string;
  /** Whether a sign-in has just expired or been revoked. */
  ended?: true;
}

function entrance<Path extends "/setup" | "/sign-in" | "/register">(path: Path) {
  return createRoute({
    getParentRoute: () => rootRoute,
    path,
    validateSearch: (search): Search => ({ next: localPath(search.next), ended: flag(search.ended) }),
    beforeLoad: (context) => admit(path, (context as { search: Search }).search),
    component: lazyRouteComponent(() => import("./EntrancePage")),
  });
}

/** Sends a visitor on, unless this is the page that the server's state calls for. */
async function admit(path: string, search: Search): Promise<void> {
  const session = await queryClient.ensureQueryData(sessionQuery);
  if (session.account) throw redirect({ href: localPath(search.next) ?? "/" });
  const open = path === "/register" && session.registration_open ? "/register" : "/sign-in";
  const due = session.setup_needed ? "/setup" : open;
  if (path !== due) throw redirect({ to: due, search });
}

export const authRoutes = [entrance("/setup"), entrance("/sign-in"), entrance("/register")] as const;
