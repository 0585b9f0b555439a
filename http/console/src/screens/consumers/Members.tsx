import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { itemsOf } from "../../api/types";
import { type Column, DataTable } from "../../ui/DataTable";
import { Empty } from "../../ui/states";
import type { GroupDetail, Partition } from "./groups";

type Member = NonNullable<GroupDetail["members"]>[number];

/** As in "orders 0, 1; payments 2". */
function listed(partitions: Partition[] = []): string | undefined {
  const topics = [...new Set(partitions.map(({ topic }) => topic))];
  const numbers = (name: string) => partitions.flatMap(({ topic, partition }) => (topic === name ? partition : [])).join(", ");
  return topics.map((topic) => `${topic} ${numbers(topic)}`).join("; ") || undefined;
}

export function Members({ group }: { group: GroupDetail }): ReactNode {
  const held = new Map(group.members?.map(({ id }): [string, Partition[]] => [id, []]));
  for (const partition of group.partitions ?? []) held.get(partition.member ?? "")?.push(partition);
  const columns: Column<Member>[] = [
    { title: "Client", value: (member) => member.clientId, width: 200 },
    { title: "Host", value: (member) => member.host, width: 150 },
    { title: "Assigned partitions", value: (member) => listed(held.get(member.id)) },
    { title: "Instance id", value: (member) => member.instanceId, width: 150 },
    { title: "Member id", value: (member) => member.id, cell: (member) => <span className="mono">{member.id}</span> },
  ];
  return (
    <DataTable
      label="Members"
      rows={itemsOf(group.members)}
      columns={columns}
      rowKey={(member) => member.id}
      sort="Client"
      sortParam="sort"
      empty={
        <Empty title={group.active === false ? "No members" : "No members to show"} icon={Users}>
          {group.active === false
            ? "The application is stopped, or it assigns itself partitions and only commits here."
            : "They could not be read, or hold only partitions that you may not see."}
        </Empty>
      }
    />
  );
}
