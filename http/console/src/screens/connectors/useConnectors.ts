import { useQueries, type UseQueryResult } from "@tanstack/react-query";
import { reasonOf } from "../../api/client";
import { useApi } from "../../api/queries";
import type { At, Config, ConnectorStatus } from "./connect";

export interface Row extends At {
  plugin: string;
  /** Missing for a moment after a connector is created. */
  status?: ConnectorStatus;
}

interface Listing {
  cluster: string;
  rows: Row[];
  problem?: string;
}

type Expanded = Record<string, { info?: { config?: Config }; status?: ConnectorStatus }>;

const route = "/api/proxy-connect/{cluster}/connectors";

const combine = (results: UseQueryResult<Listing>[]) => ({
  rows: results.flatMap(({ data }) => data?.rows ?? []),
  down: results.flatMap(({ data }) => (data?.problem ? [data] : [])),
  waiting: results.some(({ data }) => !data),
});

/** The connectors of all these clusters. Each is asked alone, so one that hangs does not hold up the others. */
export function useConnectors(clusters: string[]): { rows: Row[]; down: Listing[]; waiting: boolean } {
  const api = useApi();
  async function list(cluster: string, signal: AbortSignal): Promise<Listing> {
    try {
      const all = (await api.get(route, { path: { cluster }, query: { expand: ["info", "status"] }, signal })) as Expanded;
      const rows = Object.entries(all).map(([connector, { info, status }]) => ({
        cluster,
        connector,
        plugin: info?.config?.["connector.class"] ?? "",
        status,
      }));
      return { cluster, rows };
    } catch (error) {
      return { cluster, rows: [], problem: reasonOf(error) };
    }
  }
  return useQueries({
    queries: clusters.map((cluster) => ({
      queryKey: [api.environment, route, { cluster }, "listing"],
      queryFn: ({ signal }: { signal: AbortSignal }) => list(cluster, signal),
    })),
    combine,
  });
}
