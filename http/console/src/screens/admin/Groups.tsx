import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { usePlace } from "../../app/location";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import type { Column } from "../../ui/DataTable";
import { Empty } from "../../ui/states";
import { Status } from "../../ui/Status";
import { groupHref, listed } from "./fields";
import { GroupDetails } from "./GroupDetails";
import { groupActions } from "./GroupDialogs";
import { GroupEditor } from "./GroupEditor";
import { Listing } from "./Listing";
import type { UserGroup } from "./permissions";

const topicsOf = (group: UserGroup) => listed([...new Set(itemsOf(group.namespaces).flatMap(({ wildcards }) => wildcards ?? []))], "None");
const textOf = (group: UserGroup) => `${group.name} ${group.description} ${listed(group.environments)} ${topicsOf(group)}`;
const kindOf = (group: UserGroup) => (group.builtIn ? "Built in" : "Custom");
const allFor = (text: string) => (text === "*" ? "All" : text);

const columns: Column<UserGroup>[] = [
  { title: "Name", width: 170, value: (group) => group.name, cell: ({ name }) => <a href={groupHref(name)}>{name}</a> },
  {
    title: "Kind",
    width: 90,
    value: kindOf,
    cell: (group) => (group.builtIn ? <Status tone="quiet">{kindOf(group)}</Status> : kindOf(group)),
  },
  { title: "Description", value: (group) => group.description },
  { title: "Environments", width: 120, value: (group) => allFor(listed(group.environments)) },
  { title: "Topics", width: 140, value: (group) => allFor(topicsOf(group)) },
  { title: "Users", width: 80, numeric: true, value: (group) => group.userAccounts },
  { title: "Service accounts", width: 140, numeric: true, value: (group) => group.serviceAccounts },
];

export function Groups(): ReactNode {
  const name = usePlace().steps[2];
  return name === undefined ? <GroupList /> : <GroupDetails name={name} />;
}

function GroupList(): ReactNode {
  const { can } = useSession();
  return (
    <Listing
      label="Groups"
      noun="group"
      query={useGet("/api/v1/group")}
      textOf={textOf}
      rowKey={(group) => group.name}
      columns={columns}
      add={can("ManageUsers") && { label: "Create group", dialog: <GroupEditor /> }}
      menu={(group) => <Actions of={group.name} actions={groupActions(group)} />}
      empty={<Empty title="No groups" />}
    />
  );
}
