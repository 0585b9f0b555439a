import { Button } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { reasonOf } from "../../api/client";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { unknown } from "../../ui/format";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty } from "../../ui/states";
import { Notice, Status } from "../../ui/Status";
import { RemoveOverride, SetConfig } from "./ConfigDialogs";
import { gloss } from "./hints";
import { canOn, type Topic } from "./types";

type Config = NonNullable<Topic["config"]>[number];

const textOf = (config: Config) => `${config.name} ${config.value}`;
const overridesFirst = (a: Config, b: Config) => Number(a.isDefault) - Number(b.isDefault) || a.name.localeCompare(b.name);

function valueOf(name: string, value: string | null): ReactNode {
  if (value === null) return unknown;
  return (
    <>
      <span className="mono">{value}</span> <span className="dimmed">{value === "" ? "empty" : gloss(name, value)}</span>
    </>
  );
}

export function Configs({ topic }: { topic: Topic }): ReactNode {
  const changes = canOn(topic, useSession().can)("ConfigureTopic");
  const all = useMemo(() => [...(topic.config ?? [])].sort(overridesFirst), [topic.config]);
  const found = useSearch(all, textOf);
  const edit = (name?: string) => openDialog(<SetConfig topic={topic} name={name} />);
  const remove = (name: string) => openDialog(<RemoveOverride topic={topic.topicName} name={name} />);
  const columns: Column<Config>[] = [
    { title: "Config", value: (c) => c.name, cell: (c) => <span title={c.documentation}>{c.name}</span> },
    { title: "Value", cell: (c) => valueOf(c.name, c.value) },
    {
      title: "Source",
      value: (c) => Number(c.isDefault),
      cell: (c) => (c.isDefault ? <span className="dimmed">Default</span> : <Status tone="info">Override</Status>),
      width: 110,
    },
    { title: "Default", cell: (c) => !c.isDefault && valueOf(c.name, c.defaultValue) },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: (c) => (
        <Actions
          of={c.name}
          actions={[
            { label: "Set value", shown: changes, run: () => edit(c.name) },
            { label: "Remove override", shown: changes && !c.isDefault, danger: true, run: () => remove(c.name) },
          ]}
        />
      ),
    },
  ];
  return (
    <>
      {topic.configProblem && <Notice tone="warn">These configs may be old or incomplete. {reasonOf(topic.configProblem)}</Notice>}
      <SearchBar
        noun="config"
        shown={found.length}
        total={all.length}
        actions={changes && <Button onClick={() => edit()}>Set a config</Button>}
      />
      <DataTable
        label="Configs"
        rows={found}
        columns={columns}
        rowKey={(config) => config.name}
        sortParam="sort"
        onOpen={changes ? (config) => edit(config.name) : undefined}
        empty={all.length > 0 ? <NoMatches /> : <Empty title="No configs have been read" />}
      />
    </>
  );
}
