import { useQuery } from "@tanstack/react-query";
import { api } from "./client";

export const sessionQuery = api.queryOptions("get", "/api/v1/session", undefined, {
  staleTime: 60_000,
  refetchOnWindowFocus: "always",
});

/** Returns who is signed in. It is null only on the way to the sign-in page. */
export function useAccount() {
  return useQuery(sessionQuery).data?.account ?? null;
}

export function useIsAdmin() {
  return useAccount()?.role === "admin";
}
