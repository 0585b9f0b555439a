import { Button, TextInput } from "@mantine/core";
import { lazy, type ReactNode, Suspense } from "react";
import { useApi } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { Changes } from "../../ui/Changes";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { integerIn, useForm } from "../../ui/form";
import { plural, unknown } from "../../ui/format";
import { Section } from "../../ui/Page";
import { Empty, Loading } from "../../ui/states";
import { Notice, Status } from "../../ui/Status";
import { DeleteRecords } from "./deletions";
import { throwByRule } from "./hints";
import { PreviewDialog } from "./PreviewDialog";
import { canOn, type Topic } from "./types";

const RateChart = lazy(async () => ({ default: (await import("../consumers/RateChart")).RateChart }));

type Partition = NonNullable<Topic["messagesPerPartition"]>[number];

export function isUnderReplicated({ replicas, inSyncReplicas }: Partition): boolean {
  return (inSyncReplicas?.length ?? 0) < (replicas?.length ?? 0);
}

function stateOf(partition: Partition): ReactNode {
  if (partition.problem) {
    return (
      <>
        <Status tone="bad">Unavailable</Status> {partition.problem}
      </>
    );
  }
  return isUnderReplicated(partition) ? <Status tone="warn">Under-replicated</Status> : <Status tone="good">In sync</Status>;
}

export function Partitions({ topic }: { topic: Topic }): ReactNode {
  const { can } = useSession();
  const may = canOn(topic, can);
  const trims = may("DeleteData") && !topic.isProtected;
  const trim = ({ partition, begin, end }: Partition) =>
    openDialog(<DeleteRecords topic={topic.topicName} {...{ partition, begin, end }} />);
  const columns: Column<Partition>[] = [
    { title: "Partition", value: (p) => p.partition, width: 95 },
    { title: "State", cell: stateOf },
    { title: "Records", value: (p) => p.messages, numeric: true },
    { title: "First offset", value: (p) => p.begin, numeric: true },
    { title: "End offset", value: (p) => p.end, numeric: true },
    { title: "Leader", value: (p) => p.leader, cell: (p) => p.leader ?? unknown, numeric: true, width: 90 },
    { title: "Replicas on", cell: (p) => p.replicas?.join(", ") || unknown, width: 120 },
    { title: "In sync on", cell: (p) => p.inSyncReplicas?.join(", ") || unknown, width: 120 },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: (p) => (
        <Actions of={`partition ${p.partition}`} actions={[{ label: "Delete records", danger: true, shown: trims, run: () => trim(p) }]} />
      ),
    },
  ];
  return (
    <>
      {can("ViewKafkaConsumers") && (
        <Suspense fallback={<Loading />}>
          <RateChart topic={topic.topicName} />
        </Suspense>
      )}
      <Section
        title="Partitions"
        actions={may("ConfigureTopic") && <Button onClick={() => openDialog(<AddPartitions topic={topic} />)}>Add partitions</Button>}
      >
        <DataTable
          label="Partitions"
          rows={itemsOf(topic.messagesPerPartition)}
          columns={columns}
          rowKey={(p) => String(p.partition)}
          sort="Partition"
          sortParam="sort"
          maxHeight={480}
          empty={<Empty title="No partitions have been read" />}
        />
      </Section>
    </>
  );
}

function AddPartitions({ topic }: { topic: Topic }): ReactNode {
  const api = useApi();
  const form = useForm({ total: "" }, { total: /partitions/i });
  return (
    <PreviewDialog
      title={`Add partitions to ${topic.topicName}`}
      verb="Add partitions"
      form={form}
      change={(values, dryRun) =>
        api
          .put("/api/v1/kafka/topics/{topic}/partitions", {
            path: { topic: topic.topicName },
            query: { dryRun },
            body: { partitions: integerIn(values, "total") },
          })
          .catch(throwByRule)
      }
      explain={({ before, after }) => (
        <>
          <Changes before={{ partitions: before?.partitions }} after={{ partitions: after?.partitions }} />
          <Notice tone="warn">Partitions cannot be removed. A key’s new records may go to another partition than its old ones.</Notice>
        </>
      )}
      done={`Added partitions to ${topic.topicName}.`}
    >
      <TextInput
        data-autofocus
        inputMode="numeric"
        label="New total"
        description={`It has ${plural(topic.partitions, "partition")} now.`}
        {...form.text("total")}
      />
    </PreviewDialog>
  );
}
