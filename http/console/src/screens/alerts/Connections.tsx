import { Button, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Api } from "../../api/client";
import { asText } from "../../api/json";
import { useApi, useGet } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { type Can, useSession } from "../../app/session";
import { useAction } from "../../ui/action";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { ConfirmDialog, Dialog, openDialog } from "../../ui/dialogs";
import { Facts } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Loaded } from "../../ui/states";
import { ConnectionDialog, testedWords } from "./ConnectionDialog";
import { mayChangeConnections } from "./model";

type Summary = Item<"/api/v1/connection/connections">;

const textOf = (c: Summary) => [c.name, c.templateName, ...itemsOf(c.tags)].join(" ");

// A Connect cluster may share its name with another connection, so this goes by the template too.
const route = "/api/v1/connection/connection-templates/{template}/connections/{name}";
const pathOf = (c: Summary) => ({ template: c.templateName, name: c.name });

function Details({ of }: { of: Summary }): ReactNode {
  const query = useGet(route, { path: pathOf(of) });
  return (
    <Dialog title={of.name}>
      <Loaded query={query}>
        {({ configuration }) => <Facts of={itemsOf(configuration).map(({ key, value }) => [key, [value].flat().map(asText).join(", ")])} />}
      </Loaded>
    </Dialog>
  );
}

function remove(api: Api, can: Can, { name }: Summary): void {
  const dryRun = async () => {
    const lists = await Promise.all([api.get("/api/v1/alert/channels"), can("ViewAuditLogs") ? api.get("/api/v1/audit/channels") : null]);
    const users = lists.flatMap((list) => itemsOf(list)).filter(({ connectionName }) => connectionName === name);
    if (users.length > 0)
      throw new Error(`First delete the channels that use it, or give them another: ${users.map((c) => c.name).join(", ")}.`);
    return <Text>No channel uses this connection. Its secrets will be erased, and cannot be brought back.</Text>;
  };
  const confirm = async () => {
    await api.delete("/api/v1/connection/connections/{name}", { path: { name } });
    return `Deleted the connection ${name}.`;
  };
  openDialog(<ConfirmDialog title={`Delete ${name}`} name={name} verb="Delete connection" dryRun={dryRun} onConfirm={confirm} />);
}

export function Connections(): ReactNode {
  const { can } = useSession();
  const api = useApi();
  const manages = mayChangeConnections(can);
  const reads = can("ViewKafkaSettings");
  const query = useGet("/api/v1/connection/connections");
  const kinds = itemsOf(useGet("/api/v1/connection/connection-templates").data);
  const templates = kinds.filter(({ creatable }) => creatable);
  const all = itemsOf(query.data);
  const found = useSearch(all, textOf);

  const edit = useAction(async (c: Summary) => {
    const stored = await api.get(route, { path: pathOf(c) });
    const template = templates.find(({ name }) => name === c.templateName);
    if (!template) throw new Error(`The form for a ${c.templateName} connection could not be loaded.`);
    openDialog(<ConnectionDialog templates={templates} first={template} stored={stored} />);
  });
  const test = useAction(async (c: Summary) => {
    const { name, templateName, configuration } = await api.get(route, { path: pathOf(c) });
    await api.post("/api/v1/connection/connections/test", { body: { name, templateName, configuration } });
    return testedWords(templateName);
  });
  const columns: Column<Summary>[] = [
    { title: "Name", value: (c) => c.name },
    { title: "Service", value: (c) => c.templateName },
    { title: "Tags", value: (c) => itemsOf(c.tags).join(", ") },
    { title: "Kept in", value: (c) => (c.readOnly ? "The configuration (read-only)" : "Loupe") },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: (c) => (
        <Actions
          of={c.name}
          actions={[
            { label: "Show details", shown: reads, run: () => openDialog(<Details of={c} />) },
            { label: "Edit", shown: manages && reads && !c.readOnly, run: () => edit.act(c) },
            { label: "Test", shown: manages && reads && !c.readOnly, run: () => test.act(c) },
            { label: "Delete", danger: true, shown: manages && c.deletable, run: () => remove(api, can, c) },
          ]}
        />
      ),
    },
  ];
  const first = templates[0];
  const add = manages && first && (
    <Button variant="filled" onClick={() => openDialog(<ConnectionDialog templates={templates} first={first} />)}>
      Add connection
    </Button>
  );
  return (
    <Loaded query={query}>
      {() => (
        <>
          <SearchBar noun="connection" shown={found.length} total={all.length} actions={add} />
          <DataTable
            label="Connections"
            rows={found}
            columns={columns}
            rowKey={(c) => `${c.templateName}/${c.name}`}
            sortParam="sort"
            empty={<NoMatches />}
          />
          <Text c="dimmed">A connection holds a service’s address and secrets for its channels. Every environment shares them.</Text>
        </>
      )}
    </Loaded>
  );
}
