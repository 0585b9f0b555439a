import { Button } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { reasonOf } from "../../api/client";
import { useGet } from "../../api/queries";
import { type Got, itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { count, plural } from "../../ui/format";
import { Facts } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { Notice, Status } from "../../ui/Status";
import { Elect, type Placement } from "./Elect";

const troubles = [
  { list: "offline", label: "Offline", tone: "bad" },
  { list: "underReplicated", label: "Under-replicated", tone: "warn" },
  { list: "notPreferred", label: "Leader not preferred", tone: "info" },
] as const;

type Row = Placement & { trouble: (typeof troubles)[number] };

const textOf = (row: Row) => `${row.topic} ${row.trouble.label}`;

/** Kafka elects only a replica that is in sync. */
function canMove({ leader, replicas, inSync }: Placement): boolean {
  const preferred = replicas?.[0];
  return preferred !== undefined && leader !== null && leader !== preferred && itemsOf(inSync).includes(preferred);
}

export function Partitions(): ReactNode {
  return <Loaded query={useGet("/api/v1/kafka/partitions/health")}>{(health) => <Troubles health={health} />}</Loaded>;
}

function Troubles({ health }: { health: Got<"/api/v1/kafka/partitions/health"> }): ReactNode {
  const elects = useSession().can("ManageKafkaSettings");
  const all = useMemo(
    () => troubles.flatMap((trouble) => itemsOf(health[trouble.list]).map((one): Row => ({ ...one, trouble }))),
    [health],
  );
  const found = useSearch(all, textOf);
  const movable = found.filter(canMove);
  const unchecked = Object.entries(health.unknown ?? {});
  const columns: Column<Row>[] = [
    { title: "Topic", value: (row) => row.topic, cell: ({ topic }) => <a href={links.topic(topic, "partitions")}>{topic}</a> },
    { title: "Partition", width: 100, value: (row) => row.partition },
    {
      title: "Trouble",
      width: 180,
      value: (row) => troubles.indexOf(row.trouble),
      cell: ({ trouble }) => <Status tone={trouble.tone}>{trouble.label}</Status>,
    },
    { title: "Leader", width: 90, value: (row) => row.leader, cell: (row) => row.leader ?? "None" },
    { title: "Replicas", width: 140, cell: (row) => itemsOf(row.replicas).join(", ") },
    { title: "Out of sync", width: 140, cell: (row) => row.replicas?.filter((id) => !row.inSync?.includes(id)).join(", ") },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: (row) => (
        <Actions
          of={`${row.topic} partition ${row.partition}`}
          actions={[
            { label: "Elect preferred leader", shown: elects && canMove(row), run: () => openDialog(<Elect partitions={[row]} />) },
          ]}
        />
      ),
    },
  ];
  const elect = elects && movable.length > 0 && (
    <Button variant="filled" onClick={() => openDialog(<Elect partitions={movable} />)}>
      Elect preferred leaders
    </Button>
  );
  return (
    <>
      <Facts
        of={[
          ["Partitions checked", count(health.partitions)],
          ...troubles.map(({ list, label }): [string, string] => [label, count(itemsOf(health[list]).length)]),
        ]}
      />
      {unchecked.length > 0 && (
        <Notice tone="warn">
          {plural(unchecked.length, "topic")} could not be checked{unchecked.length > 5 && ", among them"}:
          {unchecked.slice(0, 5).map(([topic, reason]) => (
            <div key={topic}>
              {topic}: {reasonOf(reason)}
            </div>
          ))}
        </Notice>
      )}
      {all.length > 0 && <SearchBar noun="partition" shown={found.length} total={all.length} actions={elect} />}
      <DataTable
        label="Partitions that need attention"
        rows={found}
        columns={columns}
        rowKey={(row) => `${row.topic}:${row.partition}`}
        sort="Trouble"
        sortParam="sort"
        empty={
          all.length > 0 ? (
            <NoMatches />
          ) : (
            <Empty title="No partition needs attention" icon={CircleCheck}>
              Each one that was checked has all its replicas in sync, and its preferred leader.
            </Empty>
          )
        }
      />
    </>
  );
}
