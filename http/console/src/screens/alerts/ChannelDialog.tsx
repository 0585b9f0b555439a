import { Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useApi, useGet } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { href } from "../../app/location";
import { Dialog, FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { Empty, Loaded } from "../../ui/states";
import { Notice } from "../../ui/Status";
import type { Channel, Purpose } from "./model";
import { nameRefusal, propertiesIn, refusalsOf, type Typed, typedOf } from "./properties";
import { PropertyFields } from "./PropertyFields";

const variables = {
  alert: "LEVEL CATEGORY INSTANCE SUMMARY TIMESTAMP ID ENVIRONMENT INCIDENT STATUS CREDS[0]",
  audit: "TYPE ACTION USER RESOURCE_NAME TIMESTAMP SEQ ENVIRONMENT EVENT CONTENT CREDS[0]",
};

/** A connection, and the kind of channel that it makes. */
interface Outlet {
  connection: string;
  template: Item<"/api/v1/alert/channel-templates">;
}

interface Props {
  purpose: Purpose;
  stored?: Channel;
}

export function ChannelDialog({ purpose, stored }: Props): ReactNode {
  const query = useGet(`/api/v1/${purpose}/channel-templates`);
  const templates = itemsOf(query.data);
  const outlets = templates.flatMap((template) =>
    itemsOf(template.suitableConnections).map(({ name }) => ({ connection: name, template })),
  );
  const first = stored ? outlets.find(({ connection }) => connection === stored.connectionName) : outlets[0];
  const title = stored ? `Edit ${stored.name}` : `Add ${purpose} channel`;
  if (first) return <ChannelForm title={title} purpose={purpose} stored={stored} outlets={outlets} first={first} />;
  return (
    <Dialog title={title}>
      <Loaded query={query}>
        {() => (
          <Empty title="A channel needs a connection" action={<a href={href(["alerts", "connections"])}>Go to connections</a>}>
            An administrator can add one for {templates.map(({ name }) => name).join(", ")}.
          </Empty>
        )}
      </Loaded>
    </Dialog>
  );
}

function ChannelForm({ title, purpose, stored, outlets, first }: Props & { title: string; outlets: Outlet[]; first: Outlet }): ReactNode {
  const api = useApi();
  const [{ connection, template }, setOutlet] = useState(first);
  const properties = itemsOf(stored?.properties);
  const form = useForm<Typed>(
    { name: stored?.name ?? "", ...typedOf(first.template, properties) },
    { name: nameRefusal, ...refusalsOf(template) },
  );
  const unread = itemsOf(stored?.secrets).filter((secret) => !properties.some(({ key }) => key === secret.key));
  const save = async (values: Typed) => {
    const body = {
      name: values.name ?? "",
      connectionName: connection,
      templateName: template.name,
      properties: propertiesIn(template, values),
    };
    if (stored) await api.put(`/api/v1/${purpose}/channels/{id}`, { path: { id: stored.id }, body });
    else await api.post(`/api/v1/${purpose}/channels`, { body });
    return `${stored ? "Saved" : "Added"} the channel ${body.name || (stored?.name ?? "")}.`;
  };
  return (
    <FormDialog title={title} verb={stored ? "Save" : "Add channel"} form={form} onSubmit={save}>
      {unread.length > 0 && (
        <Notice tone="warn">
          These could not be read, and saving drops them unless you type them again: {unread.map(({ key }) => key).join(", ")}.
        </Notice>
      )}
      <Group grow align="start">
        <TextInput data-autofocus required label="Name" autoComplete="off" {...form.text("name")} />
        <NativeSelect
          label="Connection"
          data={outlets.map((one) => ({ value: one.connection, label: `${one.connection} (${one.template.name})` }))}
          value={connection}
          onChange={({ target }) => setOutlet(outlets.find((one) => one.connection === target.value) ?? first)}
        />
      </Group>
      <Text c="dimmed">{template.metadata.description}.</Text>
      <PropertyFields template={template} form={form} />
      {template.name === "Webhook" && (
        <Text c="dimmed">
          The path, headers and body take variables: <span className="mono">{variables[purpose].replace(/\S+/g, "{{$&}}")}</span>
        </Text>
      )}
    </FormDialog>
  );
}
