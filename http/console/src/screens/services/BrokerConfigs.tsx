import { Button, Checkbox, NativeSelect } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { parseInteger } from "../../api/json";
import { useGet, useLoad } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useParam } from "../../app/location";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { Status } from "../../ui/Status";
import { RemoveConfig, SetConfig } from "./configDialogs";
import { type BrokerConfig, loadConfigs } from "./configs";
import { useClusterRights } from "./rights";

const textOf = ({ key, value }: BrokerConfig) => `${key} ${value ?? ""}`;
const sources = { broker: "This broker", default: "All brokers", static: undefined };

export function BrokerConfigs(): ReactNode {
  const manages = useClusterRights().configures;
  const ids = itemsOf(useGet("/api/v1/cluster").data?.brokers).map((broker) => String(broker.id));
  const [chosen, choose] = useParam("broker", ids[0] ?? "all");
  const [overridden, setOverridden] = useParam("overrides");
  const id = parseInteger(chosen);
  const query = useLoad("/api/configs/brokers", { id }, (api, signal) => loadConfigs(api, id, signal));
  const all = itemsOf(query.data);
  const found = useSearch(
    useMemo(() => (overridden ? all.filter(({ source }) => source !== "static") : all), [all, overridden]),
    textOf,
  );
  const columns: Column<BrokerConfig>[] = [
    { title: "Key", value: ({ key }) => key, cell: ({ key }) => <span className="mono">{key}</span> },
    {
      title: "Value",
      value: ({ value }) => value,
      cell: ({ value, source }) =>
        value === null ? (
          <span className="dimmed">{source === "static" ? "not set, or hidden" : "hidden"}</span>
        ) : (
          <span className="mono">{value}</span>
        ),
    },
    {
      title: "Overridden on",
      width: 140,
      value: ({ source }) => sources[source],
      cell: ({ source }) => sources[source] && <Status tone="info">{sources[source]}</Status>,
    },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: (config) => (
        <Actions
          of={config.key}
          actions={[
            { label: "Change", shown: manages, run: () => openDialog(<SetConfig id={id} config={config} />) },
            {
              label: "Remove override",
              danger: true,
              shown: manages && config.source === (id === undefined ? "default" : "broker"),
              run: () => openDialog(<RemoveConfig id={id} name={config.key} />),
            },
          ]}
        />
      ),
    },
  ];
  const brokers = [...new Set(id === undefined ? ids : [...ids, chosen])].map((value) => ({ value, label: `Broker ${value}` }));
  return (
    <>
      <SearchBar
        noun="config"
        shown={found.length}
        total={all.length}
        actions={
          manages && (
            <Button variant="filled" onClick={() => openDialog(<SetConfig id={id} />)}>
              Set config
            </Button>
          )
        }
      >
        <NativeSelect
          aria-label="Configs of"
          data={[...brokers, { value: "all", label: "Defaults for all brokers" }]}
          value={id === undefined ? "all" : chosen}
          onChange={(event) => choose(event.target.value)}
        />
        <Checkbox
          label="Only overrides"
          checked={Boolean(overridden)}
          onChange={(event) => setOverridden(event.target.checked ? "true" : "")}
        />
      </SearchBar>
      <Loaded query={query}>
        {() => (
          <DataTable
            label="Broker configs"
            rows={found}
            columns={columns}
            rowKey={({ key }) => key}
            sort="Key"
            sortParam="sort"
            empty={
              all.length > 0 ? (
                <NoMatches />
              ) : (
                <Empty title="No defaults are set">A default applies to every broker without its own override.</Empty>
              )
            }
          />
        )}
      </Loaded>
    </>
  );
}
