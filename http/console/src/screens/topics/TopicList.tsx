import { Switch } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { navigate, useParam } from "../../app/location";
import { useSession } from "../../app/session";
import { type Column, DataTable } from "../../ui/DataTable";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded, Stale } from "../../ui/states";
import { Marks } from "./Marks";
import { type TopicSummary } from "./types";

const nameOf = (topic: TopicSummary) => topic.topicName;

/** How many under-replicated partitions each topic has. */
function useUnderReplicated(): Map<string, number> {
  const { data } = useGet("/api/v1/kafka/partitions/health");
  return useMemo(() => {
    const counts = new Map<string, number>();
    for (const { topic } of data?.underReplicated ?? []) counts.set(topic, (counts.get(topic) ?? 0) + 1);
    return counts;
  }, [data]);
}

export function TopicList(): ReactNode {
  const { can } = useSession();
  const query = useGet("/api/v1/kafka/topics");
  const [internal, setInternal] = useParam("internal");
  const listed = useMemo(() => itemsOf(query.data).filter((topic) => internal || !topic.isInternal), [query.data, internal]);
  const found = useSearch(listed, nameOf);
  const underReplicated = useUnderReplicated();
  const behind = (topic: TopicSummary) => underReplicated.get(topic.topicName) ?? 0;
  const consumers: Column<TopicSummary> = {
    title: "Consumers",
    value: (t) => (t.consumersProblem && t.consumers === 0 ? undefined : t.consumers),
    numeric: true,
    width: 105,
  };
  const columns: Column<TopicSummary>[] = [
    { title: "Name", value: nameOf, cell: (t) => <a href={links.topic(t.topicName)}>{t.topicName}</a> },
    {
      title: "State",
      value: (t) => (t.unavailablePartitions > 0 ? 0 : behind(t) > 0 ? 1 : t.stale ? 2 : 3), // the worst first
      cell: (t) => <Marks topic={t} underReplicated={behind(t)} />,
      width: 170,
    },
    { title: "Records/s", value: (t) => t.rate, numeric: true, width: 100 },
    { title: "Records", value: (t) => t.totalMessages, numeric: true, width: 130 },
    { title: "Partitions", value: (t) => t.partitions, numeric: true, width: 95 },
    ...(can("ViewKafkaConsumers") ? [consumers] : []),
    { title: "Key", value: (t) => t.keyType, width: 90 },
    { title: "Value", value: (t) => t.valueType, width: 115 },
  ];
  return (
    <Loaded query={query}>
      {() => (
        <>
          <Stale of={listed} />
          <SearchBar noun="topic" shown={found.length} total={listed.length}>
            <Switch label="Internal topics" checked={internal !== ""} onChange={(event) => setInternal(event.target.checked ? "1" : "")} />
          </SearchBar>
          <DataTable
            label="Topics"
            rows={found}
            columns={columns}
            rowKey={nameOf}
            sort="Name"
            sortParam="sort"
            onOpen={(topic) => navigate(links.topic(topic.topicName))}
            empty={listed.length > 0 ? <NoMatches /> : <Empty title="No topics">A topic appears here as soon as it is created.</Empty>}
          />
        </>
      )}
    </Loaded>
  );
}
