import { Button, Text } from "@mantine/core";
import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { type Api, reasonOf } from "../../api/client";
import { useApi, useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import { useAction } from "../../ui/action";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { ConfirmDialog, openDialog } from "../../ui/dialogs";
import { count } from "../../ui/format";
import { Section } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { ChannelDialog } from "./ChannelDialog";
import { conditionsOf, targetOf } from "./conditions";
import { Delivery } from "./Delivery";
import { type Channel, mayChangeChannels, type Purpose, type Setting } from "./model";

const wording = {
  alert: {
    title: "Alert channels",
    test: "alert",
    about: "A channel delivers the alerts of the rules that name it, through a connection.",
  },
  audit: {
    title: "Audit channels",
    test: "entry",
    about: "An audit channel forwards every audit entry to Splunk or a webhook.",
  },
};

interface Props {
  purpose: Purpose;
  channel: Channel;
}

function SendTest({ purpose, channel: { id, name } }: Props): ReactNode {
  const api = useApi();
  const { act, busy } = useAction(async () => {
    await api.post(`/api/v1/${purpose}/channels/{id}/test`, { path: { id } }).catch((cause: unknown) => {
      throw new Error(`${reasonOf(cause)} (channel ${name}).`, { cause });
    });
    return `The test ${wording[purpose].test} was delivered through ${name}.`;
  });
  return (
    <Button size="compact-xs" loading={busy} aria-label={`Send test through ${name}`} onClick={() => act()}>
      Send test
    </Button>
  );
}

/** This environment's rules that name a channel. The server checks the other environments too. */
async function rulesNaming(api: Api, id: string): Promise<string[]> {
  const names = ({ channels }: Pick<Setting, "channels">) => itemsOf(channels).some((channel) => channel.id === id);
  const settings = Object.values((await api.get("/api/v1/alert/settings")).categories ?? {}).flatMap((some) => some ?? []);
  return [...settings.filter(names).map(({ description }) => description), ...settings.flatMap(conditionsOf).filter(names).map(targetOf)];
}

function remove(api: Api, { purpose, channel: { id, name } }: Props): void {
  const route = `/api/v1/${purpose}/channels/{id}` as const;
  const dryRun = async () => {
    const rules = purpose === "alert" ? await rulesNaming(api, id) : [];
    if (rules.length > 0) throw new Error(`First take it out of the rules that name it: ${rules.join(", ")}.`);
    const { delivery } = await api.get(route, { path: { id } });
    const backlog =
      delivery?.backlog === 0 ? "Nothing is waiting to be delivered." : `Its backlog of ${count(delivery?.backlog)} will be dropped.`;
    return <Text>The channel and its secrets will be erased, and its connection will stay. {backlog}</Text>;
  };
  const confirm = async () => {
    await api.delete(route, { path: { id } });
    return `Deleted the channel ${name}.`;
  };
  openDialog(<ConfirmDialog title={`Delete ${name}`} name={name} verb="Delete channel" dryRun={dryRun} onConfirm={confirm} />);
}

export function Channels({ purpose }: { purpose: Purpose }): ReactNode {
  const api = useApi();
  const manages = mayChangeChannels(useSession().can, purpose);
  const query = useGet(`/api/v1/${purpose}/channels`);
  const { title, about } = wording[purpose];
  const columns: Column<Channel>[] = [
    { title: "Name", width: 180, value: (c) => c.name },
    {
      title: "Connection",
      width: 220,
      value: (c) => c.connectionName,
      cell: (c) => (
        <>
          {c.connectionName} <span className="dimmed">{c.templateName}</span>
        </>
      ),
    },
    { title: "Latest delivery", cell: (c) => <Delivery of={c.delivery} /> },
    { title: "Waiting", width: 90, numeric: true, value: (c) => c.delivery?.backlog },
    {
      title: "Refused",
      width: 90,
      numeric: true,
      value: (c) => c.delivery?.refused,
      cell: (c) => <span title={c.delivery?.lastRefusal}>{count(c.delivery?.refused)}</span>,
    },
  ];
  const changes: Column<Channel>[] = [
    { title: "Test", untitled: true, width: 100, cell: (channel) => <SendTest purpose={purpose} channel={channel} /> },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: (channel) => (
        <Actions
          of={channel.name}
          actions={[
            { label: "Edit", run: () => openDialog(<ChannelDialog purpose={purpose} stored={channel} />) },
            { label: "Delete", danger: true, run: () => remove(api, { purpose, channel }) },
          ]}
        />
      ),
    },
  ];
  const add = manages && (
    <Button variant={purpose === "alert" ? "filled" : "default"} onClick={() => openDialog(<ChannelDialog purpose={purpose} />)}>
      Add {purpose} channel
    </Button>
  );
  return (
    <Section title={title} actions={add}>
      <Loaded query={query}>
        {(page) => (
          <DataTable
            label={title}
            rows={itemsOf(page)}
            columns={manages ? [...columns, ...changes] : columns}
            rowKey={(c) => c.id}
            sortParam={`${purpose}Sort`}
            maxHeight={480}
            empty={
              <Empty title={`No ${purpose} channels`} icon={Send}>
                {about}
              </Empty>
            }
          />
        )}
      </Loaded>
    </Section>
  );
}
