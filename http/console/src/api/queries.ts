import { QueryClient, replaceEqualDeep, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import { type Api, server } from "./client";
import { stringify } from "./json";
import type { Got, Input, Path } from "./types";

/** Keeps the parts of an answer that did not change, except in a long list, where comparing costs more than drawing. */
const structuralSharing = (last: unknown, next: unknown) =>
  Array.isArray(next) && next.length > 1000 ? next : replaceEqualDeep(last, next);

// Nothing expires by the clock: the feed says what has changed.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always", gcTime: 60_000, structuralSharing, queryKeyHashFn: (key) => stringify(key) },
  },
});

export const ApiContext = createContext<Api>(server);

/** The routes of the environment that is shown. */
export function useApi(): Api {
  return useContext(ApiContext);
}

interface Options {
  enabled?: boolean;
  /** Shows the last answer until the next comes, for a filter or a slider. */
  keepPrevious?: boolean;
}

/** Reads a route, and again whenever the feed tells of something that `causes` lists for it. */
export function useGet<P extends Path<"get">>(path: P, input?: Input<"get", P>, options: Options = {}): UseQueryResult<Got<P>> {
  const api = useApi();
  return useQuery<Got<P>>({
    queryKey: [api.environment, path, input ?? {}],
    queryFn: async ({ signal }) => (await api.get(path, Object.assign({}, input, { signal })))!,
    enabled: options.enabled,
    placeholderData: options.keepPrevious ? (previous) => previous : undefined,
  });
}

/** useGet for something that takes several calls. It is read again whenever the route `like` would be. */
export function useLoad<T>(
  like: Path<"get">,
  key: object,
  load: (api: Api, signal: AbortSignal) => Promise<T>,
  options: Options = {},
): UseQueryResult<T> {
  const api = useApi();
  return useQuery<T>({
    queryKey: [api.environment, like, key, "load"],
    queryFn: ({ signal }) => load(api, signal),
    enabled: options.enabled,
    placeholderData: options.keepPrevious ? (previous) => previous : undefined,
  });
}
