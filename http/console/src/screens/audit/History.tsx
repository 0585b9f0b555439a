import { Switch } from "@mantine/core";
import type { ReactNode } from "react";
import { useParam } from "../../app/location";
import { Empty } from "../../ui/states";
import { EventDetail } from "./EventDetail";
import { EventList } from "./EventList";
import type { Filter } from "./events";
import { useTimeline } from "./useTimeline";

type Thing = { topic: string } | { group: string } | { processor: string } | { cluster: string; connector: string };

function filterOf(thing: Thing): Filter {
  if ("topic" in thing) return { ofTopic: thing.topic };
  if ("processor" in thing) return { stream: `processor/${thing.processor}` };
  return "group" in thing ? { ofGroup: thing.group } : { stream: `connector/${encodeURIComponent(thing.cluster)}/${thing.connector}` };
}

/** All that the journal has on one thing, newest first. The caller needs ViewAuditLogs. */
export function History({ of }: { of: Thing }): ReactNode {
  const [only, setOnly] = useParam("only");
  const changes = only === "changes";
  const timeline = useTimeline({ ...filterOf(of), changes });
  return (
    <>
      <Switch label="Changes only" checked={changes} onChange={() => setOnly(changes ? "" : "changes")} />
      <EventList of={timeline} empty={<Empty title={changes ? "No changes yet" : "No events yet"} />} />
      <EventDetail />
    </>
  );
}
