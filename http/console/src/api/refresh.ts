import type { Query } from "@tanstack/react-query";
import { causesOf } from "./causes";
import { queries } from "./queries";

// A query that is being refreshed, and whether another cause has come since it began.
const refreshing = new WeakMap<Query, { again: boolean }>();

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Reads a query again, once for a burst of causes, and never loses the last of them. */
async function refresh(query: Query): Promise<void> {
  const running = refreshing.get(query);
  if (running) {
    running.again = true;
    return;
  }
  const turn = { again: true };
  refreshing.set(query, turn);
  while (turn.again && query.isActive()) {
    await query.promise?.catch(() => undefined); // an answer that is on its way may be from before the cause
    turn.again = false;
    const began = performance.now();
    await query.fetch().catch(() => undefined); // the query keeps its error
    await pause(Math.min(Math.max(200, 4 * (performance.now() - began)), 5000)); // a costly list is read less often
  }
  refreshing.delete(query);
}

/** Refreshes what is shown and has one of these causes. With no causes, it is all that is shown. */
export function refreshFor(causes?: string[], environment = ""): void {
  for (const query of queries.getQueryCache().findAll({ type: "active" })) {
    const [shownFor, path] = query.queryKey as [string, string];
    if (environment !== "" && shownFor !== "" && shownFor !== environment) continue;
    if (!causes || causesOf(path).some((cause) => causes.includes(cause))) void refresh(query);
  }
}
