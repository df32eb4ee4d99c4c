import { MutationCache, QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import { createStore } from "@/lib/store";
import { ApiError, readError } from "./errors";
import type { paths } from "./schema";

/** Calls the API outside a query. A failure is thrown, as an ApiError. */
export const client = createFetchClient<paths>();

/** Hooks such as api.useQuery("get", "/api/v1/runs"), typed by the server's OpenAPI document. */
export const api = createQueryHooks(client);

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The server is often on this machine, where it does not matter that the network is down.
      networkMode: "always",
      staleTime: 2_000,
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.transient,
    },
    mutations: { networkMode: "always", gcTime: 0 },
  },
  // Any change refreshes all that is in view. What never changes opts out with staleTime: "static".
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
});

const unreachable = createStore(false);

/** Whether the latest request got no answer, so that what is in view may be out of date. */
export const useUnreachable = unreachable.useValue;

let signedOut: (() => void) | undefined;

/** Sets what happens when the server says that the sign-in has ended. */
export function onSignedOut(listener: () => void) {
  signedOut = listener;
}

client.use({
  async onResponse({ response }) {
    unreachable.set(response.status === 502 || response.status === 504);
    if (response.ok) return;
    const error = await readError(response);
    if (error.code === "not_signed_in") signedOut?.();
    throw error;
  },
  onError({ error }) {
    // Anything else is a request that was called off.
    if (!(error instanceof TypeError)) return;
    unreachable.set(true);
    return new ApiError({ status: 0, code: "offline" });
  },
});

/** Returns the body of a call through client, which has thrown if there is none. */
export async function bodyOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}
