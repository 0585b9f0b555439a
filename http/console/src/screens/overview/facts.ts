import { useGet, useLoad } from "../../api/queries";
import { type Got, type Item, itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import type { UseQueryResult } from "@tanstack/react-query";

export type Topic = Item<"/api/v1/kafka/topics">;

export interface Connector {
  cluster: string;
  name: string;
  /** Its own, and its tasks'. */
  states: string[];
}

/** What the overview is made from. A part that the user may not read is missing. */
export interface Facts {
  cluster: UseQueryResult<Got<"/api/v1/cluster">>;
  services?: UseQueryResult<Got<"/api/v1/services">>;
  alerts?: UseQueryResult<Got<"/api/v1/alert/open">>;
  topics?: UseQueryResult<Got<"/api/v1/kafka/topics">>;
  partitions?: UseQueryResult<Got<"/api/v1/kafka/partitions/health">>;
  groups?: UseQueryResult<Got<"/api/consumers">>;
  connectors?: UseQueryResult<Connector[]>;
}

type Statuses = Record<string, { status?: { connector: { state: string }; tasks: { state: string }[] } }>;

function useConnectors(clusters: string[], enabled: boolean): UseQueryResult<Connector[]> {
  const route = "/api/proxy-connect/{cluster}/connectors";
  return useLoad(
    route,
    { statesOf: clusters },
    async (api, signal) => {
      const lists = clusters.map(async (cluster) => {
        const all = (await api.get(route, { path: { cluster }, query: { expand: ["status"] }, signal })) as Statuses;
        return Object.entries(all).map(([name, { status }]) => ({
          cluster,
          name,
          states: status ? [status.connector, ...status.tasks].map(({ state }) => state) : [],
        }));
      });
      return (await Promise.all(lists)).flat();
    },
    { enabled },
  );
}

export function useFacts(): Facts {
  const { can } = useSession();
  const [seesAlerts, seesTopics, seesGroups] = [can("ViewAlertRules"), can("ShowTopic"), can("ViewKafkaConsumers")];
  const cluster = useGet("/api/v1/cluster");
  const services = useGet("/api/v1/services", undefined, { enabled: seesAlerts });
  const alerts = useGet("/api/v1/alert/open", undefined, { enabled: seesAlerts });
  const topics = useGet("/api/v1/kafka/topics", undefined, { enabled: seesTopics });
  const partitions = useGet("/api/v1/kafka/partitions/health", undefined, { enabled: seesTopics });
  const groups = useGet("/api/consumers", undefined, { enabled: seesGroups });
  const clusters = new Set(itemsOf(services.data?.connect.nodes).flatMap(({ name }) => (name && can("ViewConnectors", name) ? name : [])));
  const connectors = useConnectors([...clusters], clusters.size > 0);
  return {
    cluster,
    ...(seesAlerts && { services, alerts }),
    ...(seesTopics && { topics, partitions }),
    ...(seesGroups && { groups }),
    ...(clusters.size > 0 && { connectors }),
  };
}
