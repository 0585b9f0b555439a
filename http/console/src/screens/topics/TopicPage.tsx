import { Group, Text } from "@mantine/core";
import { lazy, type ReactNode, Suspense } from "react";
import { useGet } from "../../api/queries";
import { links } from "../../app/links";
import { href, navigate } from "../../app/location";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { openDialog } from "../../ui/dialogs";
import { count, unknown } from "../../ui/format";
import { Facts, Page } from "../../ui/Page";
import { Loaded, Loading, Stale } from "../../ui/states";
import { Status } from "../../ui/Status";
import { useTabs } from "../../ui/tabs";
import { Configs } from "./Configs";
import { DeleteTopic } from "./deletions";
import { gloss } from "./hints";
import { Marks } from "./Marks";
import { EditDescription, EditTags } from "./notes";
import { isUnderReplicated, Partitions } from "./Partitions";
import { Schema } from "./Schema";
import { canOn, type Topic } from "./types";

const Records = lazy(async () => ({ default: (await import("../records/Records")).Records }));
const TopicConsumers = lazy(async () => ({ default: (await import("../consumers/TopicConsumers")).TopicConsumers }));
const History = lazy(async () => ({ default: (await import("../audit/History")).History }));

const parent = () => ({ label: "Topics", href: href(["topics"]) });

export default function TopicPage({ name }: { name: string }): ReactNode {
  const query = useGet("/api/topics/{topic}", { path: { topic: name } });
  const gone = query.error !== null && "status" in query.error && (query.error.status === 403 || query.error.status === 404);
  const topic = gone ? undefined : query.data;
  const { tabs, view } = useTopicTabs(name, topic);
  return (
    <Page
      title={name}
      parent={parent()}
      badges={topic && <Marks topic={topic} underReplicated={topic.messagesPerPartition?.filter(isUnderReplicated).length ?? 0} />}
      actions={topic && <TopicActions topic={topic} />}
      tabs={topic && tabs}
    >
      <Loaded query={query}>
        {(loaded) => (
          <>
            <Stale of={loaded} />
            <About topic={loaded} />
            <Suspense fallback={<Loading />}>{view}</Suspense>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function useTopicTabs(name: string, topic: Topic | undefined): ReturnType<typeof useTabs> {
  const { can } = useSession();
  return useTabs(
    ["topics", name],
    topic
      ? [
          { id: "records", label: "Records", view: <Records topic={name} />, shown: canOn(topic, can)("QueryTopic") },
          { id: "partitions", label: "Partitions", view: <Partitions topic={topic} /> },
          { id: "configs", label: "Configs", view: <Configs topic={topic} /> },
          { id: "consumers", label: "Consumers", view: <TopicConsumers topic={name} />, shown: can("ViewKafkaConsumers") },
          { id: "schema", label: "Schema", view: <Schema topic={topic} /> },
          { id: "history", label: "History", view: <History of={{ topic: name }} />, shown: can("ViewAuditLogs") },
        ]
      : [],
  );
}

function TopicActions({ topic }: { topic: Topic }): ReactNode {
  const { can } = useSession();
  const name = topic.topicName;
  const notes = can("UpdateMetadata", name);
  return (
    <Actions
      actions={[
        {
          label: "Query in SQL studio",
          shown: canOn(topic, can)("QueryTopic"),
          run: () => navigate(links.query(`SELECT * FROM \`${name}\` LIMIT 100`)),
        },
        { label: "Edit description", shown: notes, run: () => openDialog(<EditDescription topic={topic} />) },
        { label: "Edit tags", shown: notes, run: () => openDialog(<EditTags topic={topic} />) },
        {
          label: "Delete topic",
          danger: true,
          shown: can("DropTopic", name) && !topic.isProtected,
          run: () => openDialog(<DeleteTopic topic={name} />),
        },
      ]}
    />
  );
}

function About({ topic }: { topic: Topic }): ReactNode {
  const setting = (name: string) => topic.config?.find((entry) => entry.name === name)?.value;
  const retention = setting("retention.ms");
  const tags = topic.tags ?? [];
  return (
    <>
      <Facts
        of={[
          [topic.isCompacted ? "Records, at most" : "Records", count(topic.totalMessages)],
          ["Records/s", count(topic.rate)],
          ["Partitions", count(topic.partitions)],
          ["Replicas", count(topic.replication)],
          ["Clean-up", setting("cleanup.policy") ?? unknown],
          ["Retention", retention === undefined ? unknown : gloss("retention.ms", retention) || `${retention} ms`],
          ["Key", topic.keyType],
          ["Value", topic.valueType],
        ]}
      />
      {(topic.description !== "" || tags.length > 0) && (
        <Group gap="xs" flex="none">
          {topic.description && <Text style={{ overflowWrap: "anywhere" }}>{topic.description}</Text>}
          {tags.map(({ name }) => (
            <Status key={name} tone="quiet">
              {name}
            </Status>
          ))}
        </Group>
      )}
    </>
  );
}
