import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { queries, useApi } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useAction } from "../../ui/action";
import type { Filter, Timeline } from "./events";

const route = "/api/v1/journal/timeline";

/** The events that match, newest first. Events never change, so a refresh asks only for those after the last head. */
export function useTimeline(filter: Filter): { query: UseQueryResult<Timeline>; older: { act: () => void; busy: boolean } } {
  const api = useApi();
  const queryKey = [api.environment, route, filter, "pages"];
  const held = () => queries.getQueryData<Timeline>(queryKey);
  const query = useQuery<Timeline>({
    queryKey,
    structuralSharing: false,
    async queryFn({ signal }) {
      const after = held()?.head;
      const page = await api.get(route, { query: { ...filter, after }, signal });
      const old = held();
      if (after === undefined || !old || page.next !== null) return page; // a full page may not reach what is held
      const fresh = itemsOf(page.events);
      return { ...old, head: page.head, events: fresh.length > 0 ? [...fresh, ...itemsOf(old.events)] : old.events };
    },
  });
  const older = useAction(async () => {
    const before = held()?.next;
    if (before == null) return;
    const page = await api.get(route, { query: { ...filter, before } });
    queries.setQueryData<Timeline>(queryKey, (old) =>
      old?.next === before ? { ...old, next: page.next, events: [...itemsOf(old.events), ...itemsOf(page.events)] } : old,
    );
  });
  return { query, older };
}
