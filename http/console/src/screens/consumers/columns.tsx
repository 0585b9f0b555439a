import { BellRing } from "lucide-react";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import type { Column } from "../../ui/DataTable";
import { Status } from "../../ui/Status";
import { lagId } from "../alerts/model";
import { type Group, lagText, stateOf, statusOf, waitText } from "./groups";

export const idOf = (group: Group): string => group.id;

export function GroupStatus({ group }: { group: Group }): ReactNode {
  const { tone, label, meaning } = statusOf(group);
  return (
    <Status tone={group.stale ? "quiet" : tone} title={meaning}>
      {label}
      {group.stale && ", stale"}
    </Status>
  );
}

/** The groups that an open alert is about. Its instance is "G on T", or for a status just "G". */
export function useAlerted(): Set<string> {
  const open = useGet("/api/v1/alert/open", undefined, { enabled: useSession().can("ViewAlertRules") });
  const instances = itemsOf(open.data).flatMap(({ alertId, labels }) => (alertId === lagId ? labels.instance : []));
  return new Set(instances.flatMap((instance) => [instance, instance.replace(/ on [\w.-]+$/, "")]));
}

/** The columns of a list of groups. A brief list has only the status and the lag. */
export function useGroupColumns({ brief = false } = {}): Column<Group>[] {
  const alerted = useAlerted();
  const name = ({ id }: Group) => (
    <>
      {alerted.has(id) && (
        <a href={links.group(id, "alerts")} aria-label={`Open alerts of ${id}`} title="It has an open alert" style={{ marginRight: 6 }}>
          <BellRing size={14} color="var(--bad)" style={{ verticalAlign: -2 }} aria-hidden />
        </a>
      )}
      <a href={links.group(id)}>{id}</a>
    </>
  );
  const full = (...columns: Column<Group>[]) => (brief ? [] : columns);
  return [
    { title: "Group", value: idOf, cell: name },
    { title: "Status", value: (group) => statusOf(group).rank, cell: (group) => <GroupStatus group={group} />, width: 140 },
    ...full(
      { title: "State", value: stateOf, width: 110 },
      { title: "Members", value: (group) => group.consumersCount, numeric: true, width: 96 },
    ),
    { title: "Lag in records", value: (group) => group.totalLag, cell: lagText, numeric: true, width: 130 },
    { title: "Lag in seconds", value: (group) => group.lagSeconds, cell: waitText, numeric: true, width: 130 },
    ...full(
      { title: "Max partition lag", value: (group) => group.maxLag, numeric: true, width: 140 },
      { title: "Min partition lag", value: (group) => group.minLag, numeric: true, width: 140 },
    ),
  ];
}
