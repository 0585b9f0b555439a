import { Button, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Api } from "../../api/client";
import { useLoad } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { useParam } from "../../app/location";
import { type Column, DataTable } from "../../ui/DataTable";
import { count, plural } from "../../ui/format";
import { Empty, Loaded } from "../../ui/states";
import { Status } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { About, Severity } from "./cells";

type Row = Item<"/api/v1/alert/events"> & { resolved: boolean };

const pageSize = 100;

/** Two routes give the same list. One has each event's time, and the other tells a resolve from an INFO alert. */
async function load(api: Api, page: number, signal: AbortSignal) {
  const input = { query: { page, pageSize }, signal };
  const [events, notices] = await Promise.all([api.get("/api/v1/alert/events", input), api.get("/api/alerts", input)]);
  const rows = itemsOf(events).map((event, index): Row => {
    const twin = itemsOf(notices)[index];
    return { ...event, resolved: twin?.annotations.summary === event.summary && twin.endsAt !== null };
  });
  return { rows, total: events && "totalCount" in events ? events.totalCount : rows.length };
}

const columns: Column<Row>[] = [
  { title: "Time", width: 165, cell: (e) => <Time at={e.timestamp} /> },
  { title: "Severity", width: 105, cell: (e) => (e.resolved ? <Status tone="good">Resolved</Status> : <Severity level={e.severity} />) },
  { title: "Category", width: 125, cell: (e) => e.category },
  { title: "About", width: 240, cell: (e) => <About alertId={e.alertId} instance={e.instance} /> },
  { title: "Summary", cell: (e) => e.summary },
];

export function Events(): ReactNode {
  const [given, setPage] = useParam("page", "1");
  const page = /^[1-9]\d{0,6}$/.test(given) ? Number(given) : 1;
  const query = useLoad("/api/v1/alert/events", { page }, (api, signal) => load(api, page, signal), { keepPrevious: true });
  return (
    <Loaded query={query}>
      {({ rows, total }) => (
        <>
          <Group gap="xs" flex="none">
            <Text c="dimmed" mr="auto">
              {total > pageSize &&
                rows.length > 0 &&
                `${count((page - 1) * pageSize + 1)} to ${count((page - 1) * pageSize + rows.length)} of `}
              {plural(total, "event")}, newest first
            </Text>
            <Button disabled={page === 1} onClick={() => setPage(String(rows.length > 0 ? page - 1 : 1))}>
              Newer
            </Button>
            <Button disabled={page * pageSize >= total} onClick={() => setPage(String(page + 1))}>
              Older
            </Button>
          </Group>
          <DataTable
            key={page}
            label="Alert events"
            rows={rows}
            columns={columns}
            rowKey={(_, index) => String(index)}
            empty={
              <Empty title={total > 0 ? "No events this far back" : "No events"}>
                Each alert is listed when it is raised, and when it is resolved.
              </Empty>
            }
          />
        </>
      )}
    </Loaded>
  );
}
