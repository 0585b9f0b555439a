import type { ReactNode } from "react";
import { useLoad } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { LogLines } from "../../ui/LogLines";

const route = "/api/v1/streams/{id}/logs";

export function ProcessorLogs({ id }: { id: string }): ReactNode {
  const query = useLoad(route, { id }, async (api, signal) =>
    itemsOf(await api.get(route, { path: { id }, signal })).map((line) => ({ ...line, logger: line.runner })),
  );
  return <LogLines query={query} source="Runner" />;
}
