import { Button, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi, useGet } from "../../api/queries";
import { links } from "../../app/links";
import { href } from "../../app/location";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { openDialog } from "../../ui/dialogs";
import { count, unknown } from "../../ui/format";
import { Facts, Page, Section } from "../../ui/Page";
import { Loaded, Stale } from "../../ui/states";
import { Status } from "../../ui/Status";
import { useTabs } from "../../ui/tabs";
import { GroupAlerts } from "../alerts/GroupAlerts";
import { History } from "../audit/History";
import { GroupStatus, useAlerted } from "./columns";
import { confirmDeleteGroup, DeleteOffsets } from "./deletions";
import { type GroupDetail, lagText, stateOf, statusOf, waitText } from "./groups";
import { LagCharts } from "./LagCharts";
import { Members } from "./Members";
import { Partitions } from "./Partitions";
import { ResetGroup } from "./resets";

export function GroupPage({ id }: { id: string }): ReactNode {
  const { can } = useSession();
  const api = useApi();
  const query = useGet("/api/v1/consumers/{group}", { path: { group: id } });
  const group = query.error ? undefined : query.data;
  const alerted = useAlerted().has(id);
  const loaded = (view: (group: GroupDetail) => ReactNode) => (
    <Loaded query={query}>
      {(data) => (
        <>
          <Stale of={data} />
          {view(data)}
        </>
      )}
    </Loaded>
  );
  const topicsOf = (of: GroupDetail) => (of.topics ?? []).map(({ topic }) => topic);
  const { tabs, view } = useTabs(
    ["consumers", id],
    [
      { id: "lag", label: "Lag", view: loaded((data) => <Lag group={data} />) },
      { id: "members", label: "Members", view: loaded((data) => <Members group={data} />) },
      {
        id: "alerts",
        label: "Alerts",
        shown: can("ViewAlertRules"),
        view: loaded((data) => <GroupAlerts group={id} topics={topicsOf(data)} />),
      },
      { id: "history", label: "History", shown: can("ViewAuditLogs"), view: <History of={{ group: id }} /> },
    ],
  );
  const topics = group ? topicsOf(group).filter((topic) => can("ManageKafkaConsumers", topic)) : [];
  const badges = group && (
    <>
      <GroupStatus group={group} />
      {alerted && (
        <a href={links.group(id, "alerts")}>
          <Status tone="bad">Open alert</Status>
        </a>
      )}
    </>
  );
  const actions = group && can("ManageKafkaConsumers") && (topics.length > 0 || !group.topics?.length) && (
    <>
      {topics.length > 0 && (
        <Button variant="filled" onClick={() => openDialog(<ResetGroup id={id} topics={topics} />)}>
          Reset offsets
        </Button>
      )}
      <Actions
        actions={[
          {
            label: "Delete offsets on a topic",
            danger: true,
            shown: topics.length > 0,
            run: () => openDialog(<DeleteOffsets id={id} topics={topics} />),
          },
          { label: "Delete group", danger: true, run: () => confirmDeleteGroup(api, id) },
        ]}
      />
    </>
  );
  return (
    <Page title={id} parent={{ label: "Consumers", href: href(["consumers"]) }} badges={badges} actions={actions} tabs={tabs}>
      {view}
    </Page>
  );
}

function Lag({ group }: { group: GroupDetail }): ReactNode {
  const { can } = useSession();
  const { label, meaning } = statusOf(group);
  return (
    <>
      <Facts
        of={[
          ["Lag in records", lagText(group)],
          ["Lag in seconds", waitText(group)],
          ["Max partition lag", count(group.maxLag)],
          ["Min partition lag", count(group.minLag)],
          ["State", stateOf(group)],
          ["Members", count(group.consumersCount)],
          ["Type", [group.type, group.protocolType].filter(Boolean).join(", ") || unknown],
          ["Coordinator", group.coordinator ? `Broker ${group.coordinator.id}` : unknown],
        ]}
      />
      {group.status !== "ok" && (
        <Text c="dimmed">
          {label}. {meaning}
        </Text>
      )}
      {can("ShowTopic") && Boolean(group.topics?.length) && <LagCharts group={group} />}
      <Section title="Partitions">
        <Partitions group={group} />
      </Section>
    </>
  );
}
