import { Button, Text } from "@mantine/core";
import { EyeOff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { href, useParam } from "../../app/location";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { plural, words } from "../../ui/format";
import { Section } from "../../ui/Page";
import { Empty } from "../../ui/states";
import { Ago } from "../../ui/Time";
import { affectedBy, type DataPolicy, DeletePolicy, EditPolicy } from "./DataPolicyDialogs";
import { listed } from "./fields";
import { Listing } from "./Listing";

const textOf = (policy: DataPolicy) =>
  [policy.name, policy.category, policy.obfuscation, listed(policy.fields), listed(policy.datasets), ...affectedBy(policy)].join(" ");

const columns: Column<DataPolicy>[] = [
  { title: "Name", value: (policy) => policy.name },
  { title: "Fields", value: (policy) => listed(policy.fields) },
  { title: "Mode", width: 90, value: (policy) => policy.obfuscation },
  { title: "Topic patterns", value: (policy) => listed(policy.datasets) },
  {
    title: "Topics affected",
    width: 130,
    numeric: true,
    value: (policy) => affectedBy(policy).length,
    cell: (policy) => <a href={href(["admin", "data-policies"], { policy: policy.id })}>{plural(affectedBy(policy).length, "topic")}</a>,
  },
  { title: "Category", width: 110, value: (policy) => policy.category || undefined },
  { title: "Impact", width: 90, value: (policy) => words(policy.impactType) },
  {
    title: "Changed",
    width: 190,
    value: (policy) => policy.lastUpdated,
    cell: (policy) => (
      <span>
        <Ago at={policy.lastUpdated} /> by {policy.lastUpdatedUser}
      </span>
    ),
  },
];

const topicColumns: Column<string>[] = [
  { title: "Topic", value: (topic) => topic, cell: (topic) => <a href={links.topic(topic)}>{topic}</a> },
];

export function DataPolicies(): ReactNode {
  const { can } = useSession();
  const query = useGet("/api/protection/policy");
  const [id, choose] = useParam("policy");
  const chosen = query.data?.find((policy) => policy.id === id);
  const topics = useMemo(() => chosen && affectedBy(chosen), [chosen]);
  const menu = (policy: DataPolicy) => {
    const shown = itemsOf(policy.datasets).every((dataset) => can("ShowTopic", dataset));
    return (
      <Actions
        of={policy.name}
        actions={[
          { label: "Edit", shown, run: () => openDialog(<EditPolicy policy={policy} />) },
          { label: "Delete", shown, danger: true, run: () => openDialog(<DeletePolicy policy={policy} />) },
        ]}
      />
    );
  };
  return (
    <>
      <Listing
        label="Data policies"
        noun="policy"
        nouns="policies"
        query={query}
        textOf={textOf}
        rowKey={(policy) => policy.id}
        columns={columns}
        maxHeight={chosen && 280}
        add={can("ManageDataPolicies") && { label: "Create policy", dialog: <EditPolicy /> }}
        menu={menu}
        empty={
          <Empty title="No data policies" icon={EyeOff}>
            A policy masks fields for everybody who reads through Loupe. Kafka keeps the records as they are.
          </Empty>
        }
      />
      {chosen && topics && (
        <Section title={`Topics affected by ${chosen.name}`} actions={<Button onClick={() => choose("")}>Close</Button>}>
          <Text c="dimmed">Those whose names match, whether or not their records have the fields.</Text>
          <DataTable
            label="Topics affected"
            rows={topics}
            columns={topicColumns}
            rowKey={(topic) => topic}
            sort="Topic"
            maxHeight={280}
            empty={<Empty title="No topic matches yet" />}
          />
        </Section>
      )}
    </>
  );
}
