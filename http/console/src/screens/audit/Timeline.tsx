import { Group, NativeSelect, Switch } from "@mantine/core";
import type { ReactNode } from "react";
import { setParams, usePlace } from "../../app/location";
import { Empty } from "../../ui/states";
import { EventList } from "./EventList";
import { CommitField, MomentField, spanErrors } from "./fields";
import { useTimeline } from "./useTimeline";

const kinds = Object.entries({
  "": "Any kind",
  "topic,formats,dataset": "Topics",
  records: "Written records",
  "proposal,policy": "Topic requests and policy",
  "group,offsets,cursor": "Consumers",
  connector: "Connectors",
  processor: "Processors",
  schema: "Schemas",
  acl: "ACLs",
  quota: "Quotas",
  "broker,cluster": "Brokers and cluster",
  "alert,rule,silence": "Alerts and rules",
  "channel,connection": "Channels and connections",
  query: "Queries",
  "user,usergroup,serviceaccount": "Users and logins",
  datapolicy: "Data policies",
  "journal,list,actor,server": "Loupe itself",
}).map(([value, label]) => ({ value, label }));

export function Timeline(): ReactNode {
  const { params } = usePlace();
  const given = (name: string) => params.get(name) ?? "";
  const field = (name: string) => ({ value: given(name), onCommit: (value: string) => setParams({ [name]: value }) });
  const [all, kind] = [params.has("all"), given("kind")];
  const filter = { user: given("user"), topic: given("topic"), from: given("from"), to: given("to") };
  const narrowed = kind !== "" || Object.values(filter).some(Boolean);
  const timeline = useTimeline({ ...filter, kind: [kind], changes: !all });
  const errors = spanErrors(timeline.query.error);
  return (
    <>
      <Group gap="sm" align="flex-start" flex="none">
        <CommitField label="User" placeholder="A login, or external" {...field("user")} />
        <NativeSelect label="Kind" data={kinds} value={kind} onChange={(event) => setParams({ kind: event.target.value })} />
        <CommitField label="Topic" placeholder="Its whole name" {...field("topic")} />
        <MomentField label="From" placeholder="2h, or 2026-03-01 09:00" error={errors?.from} {...field("from")} />
        <MomentField label="To" placeholder="Now" error={errors?.to} {...field("to")} />
        <Switch mt={27} label="All events" checked={all} onChange={() => setParams({ all: all ? undefined : "true" })} />
      </Group>
      {!errors && (
        <EventList
          of={timeline}
          empty={
            <Empty title={narrowed ? "Nothing matches" : "No changes yet"}>
              {all ? "Try other filters." : "Only changes are shown. Turn on All events for logins, queries, alerts and the rest."}
            </Empty>
          }
        />
      )}
    </>
  );
}
