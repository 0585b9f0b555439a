import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { useApi, useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { unknown, words } from "../../ui/format";
import { NoMatches } from "../../ui/Search";
import { Status } from "../../ui/Status";
import { mayChangeSetting, type Setting } from "./model";
import { RuleSwitch } from "./RuleSwitch";
import { holds, SettingDialog } from "./SettingDialog";
import { tidySpan } from "./spans";

const dimmed = (text: string) => <span className="dimmed">{text}</span>;

/** The server's unit is a plural, as in "failed probes in a row". */
const unitOf = ({ threshold, thresholdUnit = "" }: Setting) =>
  threshold === 1 ? thresholdUnit.replace(/(?<=\w)s(?= |$)/, "") : thresholdUnit;

export function SettingTable({ settings }: { settings: readonly Setting[] }): ReactNode {
  const { can } = useSession();
  const api = useApi();
  const open = useGet("/api/v1/alert/open").data;
  const state = (s: Setting) => {
    if (!s.enabled) return dimmed("Off");
    if (itemsOf(open).some(({ alertId }) => alertId === s.id)) return <Status tone="bad">Firing</Status>;
    if (!s.isAvailable) return dimmed(`Cannot fire. ${reasonOf(s.reason)}`);
    if (s.problem)
      return (
        <>
          <Status tone="warn">Limited</Status> {reasonOf(s.problem)}
        </>
      );
    return open === undefined
      ? unknown
      : s.conditions && Object.keys(s.conditions).length === 0
        ? dimmed("Needs a custom rule")
        : "Watching";
  };
  const switcher =
    ({ id }: Setting) =>
    (enabled: boolean) =>
      api.put("/api/v1/alert/settings/{id}", { path: { id }, body: { enabled } });
  const columns: Column<Setting>[] = [
    {
      title: "On",
      width: 64,
      cell: (s) => <RuleSwitch name={s.description} on={s.enabled} save={mayChangeSetting(can, s.id) ? switcher(s) : undefined} />,
    },
    { title: "Rule", value: (s) => s.description, cell: (s) => <span title={s.docs}>{s.description}</span> },
    {
      title: "Threshold",
      width: 190,
      cell: (s) =>
        s.threshold !== undefined && (
          <>
            {String(s.threshold)} {dimmed(unitOf(s))}
          </>
        ),
    },
    { title: "Hold", width: 70, cell: (s) => holds(s) && (tidySpan(s.hold) || dimmed("None")) },
    { title: "Severity", width: 90, cell: (s) => (s.severity ? words(s.severity) : dimmed("Default")) },
    {
      title: "Channels",
      width: 130,
      cell: (s) =>
        itemsOf(s.channels)
          .map(({ name }) => name)
          .join(", ") || dimmed("None"),
    },
    { title: "State", cell: state },
    {
      title: "Actions",
      untitled: true,
      width: 66,
      cell: (s) =>
        mayChangeSetting(can, s.id) && (
          <Button size="compact-xs" aria-label={`Edit ${s.description}`} onClick={() => openDialog(<SettingDialog setting={s} />)}>
            Edit
          </Button>
        ),
    },
  ];
  return (
    <DataTable
      label="Built-in rules"
      rows={settings}
      columns={columns}
      rowKey={(s) => String(s.id)}
      sortParam="sortBuiltIn"
      maxHeight={1000}
      empty={<NoMatches />}
    />
  );
}
