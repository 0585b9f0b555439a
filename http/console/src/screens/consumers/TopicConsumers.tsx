import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { DataTable } from "../../ui/DataTable";
import { Empty, Loaded, Stale } from "../../ui/states";
import { idOf, useGroupColumns } from "./columns";

/** The groups that read a topic, with their lag on it. It needs ViewKafkaConsumers. */
export function TopicConsumers({ topic }: { topic: string }): ReactNode {
  const query = useGet("/api/consumers/{topic_or_group}", { path: { topic_or_group: topic } });
  const groups = itemsOf(query.data);
  const columns = useGroupColumns();
  return (
    <Loaded query={query}>
      {() => (
        <>
          <Stale of={groups} />
          <DataTable
            label={`Groups that read ${topic}`}
            rows={groups}
            columns={columns}
            rowKey={idOf}
            sort="-Status"
            sortParam="sort"
            empty={
              <Empty title="No group reads this topic" icon={Users}>
                A group appears here when it is assigned one of its partitions or commits an offset.
              </Empty>
            }
          />
        </>
      )}
    </Loaded>
  );
}
