import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Api } from "../../api/client";
import { useApi, useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { type Can, useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { ConfirmDialog, openDialog } from "../../ui/dialogs";
import { plural, unknown, words } from "../../ui/format";
import { Status } from "../../ui/Status";
import { type Condition, kindNames, targetOf, triggerOf } from "./conditions";
import { LagDialog } from "./LagDialog";
import { ProducedDialog } from "./ProducedDialog";
import { RestartDialog } from "./RestartDialog";
import { RuleSwitch } from "./RuleSwitch";
import { tidySpan } from "./spans";

const route = "/api/v1/alert/settings/{id}/conditions/{uuid}";
const pathOf = (c: Condition) => ({ id: c.setting.id, uuid: c.id });

function mayEdit(can: Can, c: Condition): boolean {
  return (
    can("ManageAlertRules") &&
    (c.kind === "restart" ? can("ManageConnectors", c.watches.cluster) : c.kind !== "lag" || can("ViewKafkaConsumers"))
  );
}

function edit(c: Condition): void {
  openDialog(
    c.kind === "lag" ? <LagDialog stored={c} /> : c.kind === "produced" ? <ProducedDialog stored={c} /> : <RestartDialog stored={c} />,
  );
}

function remove(api: Api, c: Condition): void {
  openDialog(
    <ConfirmDialog
      title={`Delete the rule for ${targetOf(c)}`}
      name={targetOf(c)}
      verb="Delete rule"
      dryRun={async () => {
        const open = itemsOf(await api.get("/api/v1/alert/open")).filter(({ rule }) => rule === c.id).length;
        return (
          <Text>
            The rule “{triggerOf(c)}” will raise no more alerts{c.kind === "restart" && " and restart nothing"}.{" "}
            {open > 0 ? `Its ${plural(open, "open alert")} will be resolved.` : "It has no open alerts."}
          </Text>
        );
      }}
      onConfirm={async () => {
        await api.delete(route, { path: pathOf(c) });
        return "Deleted the rule.";
      }}
    />,
  );
}

/** Its own channels, and its setting's. */
function channelsOf(c: Condition): string {
  return [...new Set([...itemsOf(c.channels), ...itemsOf(c.setting.channels)].map(({ name }) => name))].join(", ") || "None";
}

interface Props {
  label: string;
  conditions: readonly Condition[];
  empty: ReactNode;
  /** For a list of several kinds. */
  mixed?: boolean;
  maxHeight?: number;
  sortParam?: string;
}

export function ConditionTable({ conditions, mixed, ...table }: Props): ReactNode {
  const { can } = useSession();
  const api = useApi();
  const open = useGet("/api/v1/alert/open").data;
  const state = (c: Condition) => {
    if (!c.enabled) return <span className="dimmed">Off</span>;
    if (!c.setting.enabled)
      return (
        <Status tone="warn" title={`“${c.setting.description}” is switched off.`}>
          Kind is off
        </Status>
      );
    if (open === undefined) return unknown;
    return itemsOf(open).some(({ rule }) => rule === c.id) ? (
      <Status tone="bad">Firing</Status>
    ) : (
      <span className="dimmed">Not firing</span>
    );
  };
  const switcher = (c: Condition) => (enabled: boolean) =>
    api.put(route, { path: pathOf(c), body: { condition: c.conditionDsl, enabled } });
  const columns: Column<Condition>[] = [
    {
      title: "On",
      width: 64,
      cell: (c) => <RuleSwitch name={targetOf(c)} on={c.enabled} save={mayEdit(can, c) ? switcher(c) : undefined} />,
    },
    ...(mixed ? [{ title: "Kind", width: 120, value: (c: Condition) => kindNames[c.kind] }] : []),
    { title: "Watches", value: targetOf },
    { title: "Fires when", value: triggerOf, width: 255 },
    { title: "Hold", width: 70, cell: (c) => tidySpan(c.hold) || tidySpan(c.setting.hold) || "None" },
    { title: "Severity", width: 90, value: (c) => words(c.severity ?? c.setting.severity ?? "default") },
    { title: "Channels", value: channelsOf, width: 120 },
    { title: "State", width: 110, cell: state },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: (c) => (
        <Actions
          of={targetOf(c)}
          actions={[
            { label: "Edit", shown: mayEdit(can, c), run: () => edit(c) },
            { label: "Delete", danger: true, shown: can("ManageAlertRules"), run: () => remove(api, c) },
          ]}
        />
      ),
    },
  ];
  return <DataTable rows={conditions} columns={columns} rowKey={(c) => c.id} {...table} />;
}
