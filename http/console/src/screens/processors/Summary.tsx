import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import { Code } from "../../ui/Code";
import { type Column, DataTable } from "../../ui/DataTable";
import { count } from "../../ui/format";
import { LinkList } from "../../ui/LinkList";
import { Facts, Section } from "../../ui/Page";
import { Empty } from "../../ui/states";
import { Notice } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { type Processor, runnersOf, runnersText, State } from "./state";

const columns: Column<ReturnType<typeof runnersOf>[number]>[] = [
  { title: "Runner", value: (runner) => runner.id },
  { title: "Worker", value: (runner) => runner.worker, width: 200 },
  { title: "State", value: (runner) => runner.status, cell: (runner) => <State of={runner.status} />, width: 110 },
  { title: "Tasks", value: (runner) => runner.tasks, numeric: true, width: 80 },
  { title: "Error", value: (runner) => runner.errorMsg ?? "" },
];

const topicLinks = (topics: readonly string[]) => <LinkList of={topics.map((label) => ({ label, href: links.topic(label) }))} />;

export function Summary({ of }: { of: Processor }): ReactNode {
  const { can } = useSession();
  const failed = of.deploymentState === "FAILED";
  const place: [string, ReactNode][] = [
    ["Cluster", of.clusterName],
    ["Namespace", of.namespace],
    ["Pipeline", of.pipeline || "None"],
  ];
  return (
    <>
      {of.lastError && (
        <Notice tone={failed ? "bad" : "warn"}>
          {failed ? "It has failed, and stays stopped until it is resumed." : "Last error:"} {reasonOf(of.lastError)}
        </Notice>
      )}
      {of.problem && <Notice tone="warn">Some figures are unknown. {reasonOf(of.problem)}</Notice>}
      <Facts
        of={[
          ["Lag", count(of.lag)],
          ["Read/s", count(of.throughput.read)],
          ["Written/s", count(of.throughput.written)],
          ["Records read", count(of.counts?.read)],
          ["Records written", count(of.counts?.written)],
          ["Late", count(of.counts?.late)],
          ["Bad", count(of.counts?.bad)],
          ["Without a key", count(of.counts?.keyless)],
          ["Tombstones skipped", count(of.counts?.tombstones)],
          ["Runners", runnersText(of)],
        ]}
      />
      <Facts
        of={[
          ["Sources", topicLinks(itemsOf(of.fromTopics))],
          ["Targets", topicLinks(itemsOf(of.toTopics))],
          ["Consumer group", can("ViewKafkaConsumers") ? <a href={links.group(of.group)}>{of.group}</a> : of.group],
          ...(of.mode === "KUBERNETES" ? place : []),
          ["Created by", of.user],
          [of.stopTs ? "Stopped" : "Started", <Time at={of.stopTs ?? of.startTs} />],
          ["Id", of.id],
        ]}
      />
      <Section title="SQL">
        <Code label="SQL" maxHeight={320}>
          {of.sql}
        </Code>
        {itemsOf(of.notes).map((note) => (
          <Notice key={note} tone="info">
            {reasonOf(note)}
          </Notice>
        ))}
      </Section>
      <Section title="Runners">
        <DataTable
          label="Runners"
          rows={runnersOf(of)}
          columns={columns}
          rowKey={({ id }) => id}
          maxHeight={320}
          empty={<Empty title="No runner is at work">{of.runners === 0 && "It has none of its own. Start a worker, or scale it."}</Empty>}
        />
      </Section>
    </>
  );
}
