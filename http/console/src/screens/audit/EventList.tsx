import { Button, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { itemsOf } from "../../api/types";
import { href, usePlace, useParam } from "../../app/location";
import { type Column, DataTable } from "../../ui/DataTable";
import { plural } from "../../ui/format";
import { Empty, Loaded } from "../../ui/states";
import { Time } from "../../ui/Time";
import type { Told } from "./events";
import { Sentence } from "./Sentence";
import { UndoButton } from "./Undo";
import type { useTimeline } from "./useTimeline";

/** A live list of events. A row opens in the EventDetail that the view also shows. */
export function EventList({ of: { query, older }, empty }: { of: ReturnType<typeof useTimeline>; empty: ReactNode }): ReactNode {
  const { steps, params } = usePlace();
  const [chosen, choose] = useParam("seq");
  const events = itemsOf(query.data?.events);
  const columns: Column<Told>[] = [
    {
      title: "Time",
      width: 170,
      cell: ({ seq, time }) => (
        <a href={href(steps, { ...Object.fromEntries(params), seq: String(seq) })}>
          <Time at={time} />
        </a>
      ),
    },
    { title: "What happened", cell: (event) => <Sentence of={event} /> },
    { title: "Event", width: 100, numeric: true, cell: ({ seq }) => <span className="dimmed">{String(seq)}</span> },
    { title: "Undo", untitled: true, width: 84, cell: (event) => <UndoButton event={event} inRow /> },
  ];
  return (
    <Loaded query={query}>
      {({ next }) => (
        <>
          <DataTable
            label="Events"
            rows={events}
            columns={columns}
            rowKey={({ seq }) => String(seq)}
            onOpen={({ seq }) => choose(String(seq))}
            isChosen={({ seq }) => String(seq) === chosen}
            empty={next === null ? empty : <Empty title="Nothing so far">The older events have yet to be searched.</Empty>}
          />
          <Group flex="none" gap="sm">
            {next !== null && (
              <Button loading={older.busy} onClick={() => older.act()}>
                Show older
              </Button>
            )}
            <Text c="dimmed">
              {plural(events.length, "event")}
              {next !== null && `, searched back to event ${next}`}
            </Text>
          </Group>
        </>
      )}
    </Loaded>
  );
}
