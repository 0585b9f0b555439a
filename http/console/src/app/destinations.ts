import { useGet, useLoad } from "../api/queries";
import { itemsOf } from "../api/types";
import { links } from "./links";
import { href, usePlace } from "./location";
import { screensFor } from "./screens";
import { useSession } from "./session";

export interface Destination {
  label: string;
  /** A function, since only a few of thousands are shown. */
  to: () => string;
}

/** All that the user can jump to, by kind. A service that is down adds nothing. */
export function useDestinations(environments: string[]): { kinds: [string, Destination[]][]; loading: boolean } {
  const { can } = useSession();
  const { environment } = usePlace();
  const config = useGet("/api/config").data;
  const clusters = itemsOf(config?.["lenses.connect.clusters"]).map(({ name }) => name);
  const hasRegistry = itemsOf(config?.["lenses.schema.registry.urls"]).length > 0;

  const topics = useGet("/api/v1/kafka/topics", {}, { enabled: can("ShowTopic") });
  const groups = useGet("/api/consumers", {}, { enabled: can("ViewKafkaConsumers") });
  const processors = useGet("/api/v1/streams", {}, { enabled: can("ViewSQLProcessors") });
  const subjects = useGet("/api/proxy-sr/subjects", {}, { enabled: hasRegistry && can("ViewSchemaRegistry") });
  const connectors = useLoad("/api/config", { connectorsOf: clusters }, async (api, signal) => {
    const ofCluster = async (cluster: string) => {
      const names = (await api.get("/api/proxy-connect/{cluster}/connectors", { path: { cluster }, signal })) as string[];
      return names.map((name) => ({ label: `${name} on ${cluster}`, to: () => links.connector(cluster, name) }));
    };
    return (await Promise.all(clusters.map((cluster) => ofCluster(cluster).catch(() => [])))).flat();
  });

  return {
    loading: [topics, groups, processors, subjects, connectors].some(({ isLoading }) => isLoading),
    kinds: [
      ["Screens", screensFor(can).map(({ id, label }) => ({ label, to: () => href(id ? [id] : []) }))],
      ["Topics", itemsOf(topics.data).map(({ topicName }) => ({ label: topicName, to: () => links.topic(topicName) }))],
      ["Consumer groups", itemsOf(groups.data).map(({ id }) => ({ label: id, to: () => links.group(id) }))],
      ["Processors", itemsOf(processors.data?.streams).map(({ name }) => ({ label: name, to: () => links.processor(name) }))],
      ["Connectors", connectors.data ?? []],
      ["Subjects", itemsOf(subjects.data as string[] | undefined).map((name) => ({ label: name, to: () => links.subject(name) }))],
      ["Environments", environments.filter((name) => name !== environment).map((name) => ({ label: name, to: () => href([], {}, name) }))],
    ],
  };
}
