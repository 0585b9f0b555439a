import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi, useGet } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import { useAction } from "../../ui/action";
import { type Column, DataTable } from "../../ui/DataTable";
import { Empty, Loaded } from "../../ui/states";
import { Ago } from "../../ui/Time";

type Query = Item<"/api/sql/queries">;

export function Running(): ReactNode {
  const api = useApi();
  const { user, can } = useSession();
  const query = useGet("/api/sql/queries");
  const stop = useAction(async ({ id }: Query) =>
    (await api.delete("/api/sql/queries/{id}", { path: { id } })) ? `Stopped query ${id}.` : `Query ${id} had already ended.`,
  );
  const columns: Column<Query>[] = [
    { title: "Query", width: 90, value: ({ id }) => id },
    { title: "User", width: 160, value: (one) => one.user },
    { title: "Started", width: 140, value: ({ ts }) => ts, cell: ({ ts }) => <Ago at={ts} /> },
    { title: "Statement", cell: ({ sql }) => <span className="mono">{sql}</span> },
    {
      title: "Stop",
      untitled: true,
      width: 80,
      cell: (one) =>
        (one.user === user || can("ManageKafkaSettings")) && (
          <Button size="compact-xs" aria-label={`Stop query ${one.id}`} onClick={() => stop.act(one)}>
            Stop
          </Button>
        ),
    },
  ];
  return (
    <Loaded query={query}>
      {(running) => (
        <DataTable
          label="Running queries"
          rows={itemsOf(running)}
          columns={columns}
          rowKey={({ id }) => String(id)}
          sort="Started"
          empty={<Empty title="No queries are running" />}
        />
      )}
    </Loaded>
  );
}
