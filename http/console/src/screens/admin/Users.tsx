import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import type { Column } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { Empty } from "../../ui/states";
import { Status } from "../../ui/Status";
import { GroupLinks, listed } from "./fields";
import { Listing } from "./Listing";
import { DeleteUser, EditUser, isOutside, SetPassword, type User } from "./UserDialogs";

const sourceOf = ({ configured, type }: User) =>
  configured ? "Configuration" : type === "SSO" ? "Single sign-on" : type === "LDAP" ? "LDAP" : "Loupe";
const isLocal = (user: User) => !user.configured && !isOutside(user);
const textOf = (user: User) => `${user.username} ${user.email ?? ""} ${listed(user.groups)} ${sourceOf(user)}`;

const columns: Column<User>[] = [
  { title: "Name", value: (user) => user.username },
  { title: "E-mail", value: (user) => user.email },
  { title: "Groups", value: (user) => listed(user.groups), cell: (user) => <GroupLinks names={user.groups} /> },
  {
    title: "Managed in",
    width: 160,
    value: sourceOf,
    cell: (user) =>
      isLocal(user) ? (
        sourceOf(user)
      ) : (
        <Status tone={user.configured ? "quiet" : "info"} title="The password and the groups are changed there.">
          {sourceOf(user)}
        </Status>
      ),
  },
];

export function Users(): ReactNode {
  const { can } = useSession();
  return (
    <Listing
      label="Users"
      noun="user"
      query={useGet("/api/v1/user")}
      textOf={textOf}
      rowKey={(user) => user.username}
      columns={columns}
      add={can("ManageUsers") && { label: "Create user", dialog: <EditUser /> }}
      menu={(user) => (
        <Actions
          of={user.username}
          actions={[
            { label: "Edit", shown: isLocal(user), run: () => openDialog(<EditUser user={user} />) },
            { label: "Set password", shown: isLocal(user), run: () => openDialog(<SetPassword name={user.username} />) },
            { label: "Delete", danger: true, shown: !user.configured, run: () => openDialog(<DeleteUser name={user.username} />) },
          ]}
        />
      )}
      empty={<Empty title="No users" />}
    />
  );
}
