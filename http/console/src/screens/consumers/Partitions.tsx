import type { ReactNode } from "react";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { duration, words } from "../../ui/format";
import { Empty } from "../../ui/states";
import { type GroupDetail, type Partition, waitText } from "./groups";
import { ResetPartition } from "./resets";

const notes: Record<string, string> = {
  no_commit: "No commit yet",
  markers_only: "Caught up: only transaction markers are left",
  commit_past_end: "The commit is beyond the end",
  commit_before_start: "Unread records were deleted",
  topic_deleted: "The topic was deleted",
  topic_recreated: "The commit is of an earlier topic of this name",
};

function noteOf({ note, problem, catchUpSeconds }: Partition): string {
  if (note) return problem ?? notes[note] ?? words(note);
  return catchUpSeconds === null ? "" : `Catches up in ${duration(catchUpSeconds)}`;
}

const nameOf = ({ topic, partition }: Partition) => `${topic} partition ${partition}`;

export function Partitions({ group }: { group: GroupDetail }): ReactNode {
  const { can } = useSession();
  const clients = new Map(group.members?.map(({ id, clientId }) => [id, clientId]));
  const reset = (row: Partition) => ({
    label: "Reset this partition",
    shown: can("ManageKafkaConsumers", row.topic),
    run: () => openDialog(<ResetPartition id={group.id} at={row} />),
  });
  const columns: Column<Partition>[] = [
    {
      title: "Topic",
      value: (p) => p.topic,
      cell: ({ topic }) => (can("ShowTopic", topic) ? <a href={links.topic(topic)}>{topic}</a> : topic),
    },
    { title: "Partition", value: (p) => p.partition, numeric: true, width: 90 },
    { title: "Commit", value: (p) => p.offset, numeric: true, width: 130 },
    { title: "End", value: (p) => p.end, numeric: true, width: 130 },
    { title: "Lag in records", value: (p) => p.lag, numeric: true, width: 125 },
    { title: "Lag in seconds", value: (p) => p.lagSeconds, cell: waitText, numeric: true, width: 125 },
    { title: "Member", value: (p) => p.member && (clients.get(p.member) || p.member) },
    { title: "Note", value: noteOf },
    { title: "Actions", untitled: true, width: 48, cell: (p) => <Actions of={nameOf(p)} actions={[reset(p)]} /> },
  ];
  return (
    <DataTable
      label="Partitions of the group"
      rows={itemsOf(group.partitions)}
      columns={columns}
      rowKey={nameOf}
      sortParam="sort"
      maxHeight={420}
      empty={<Empty title="No offsets">This group has committed nothing. Share groups and the workers of Kafka Connect never do.</Empty>}
    />
  );
}
