import { KeyRound } from "lucide-react";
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
import { type Account, DeleteAccount, EditAccount, RevokeToken, RotateToken } from "./ServiceAccountDialogs";

const textOf = (account: Account) => `${account.name} ${account.owner ?? ""} ${listed(account.groups)}`;
const tokenOf = (account: Account) => (account.hasToken ? "Active" : "No token");

const columns: Column<Account>[] = [
  { title: "Name", value: (account) => account.name },
  { title: "Owner", value: (account) => account.owner },
  { title: "Groups", value: (account) => listed(account.groups), cell: (account) => <GroupLinks names={account.groups} /> },
  {
    title: "Token",
    width: 160,
    value: tokenOf,
    cell: (account) => <Status tone={account.hasToken ? "good" : "quiet"}>{tokenOf(account)}</Status>,
  },
];

function menu(account: Account): ReactNode {
  const { name, hasToken } = account;
  return (
    <Actions
      of={name}
      actions={[
        { label: "Edit", run: () => openDialog(<EditAccount account={account} />) },
        { label: hasToken ? "Rotate token" : "Issue token", run: () => openDialog(<RotateToken account={account} />) },
        { label: "Revoke token", danger: true, shown: hasToken, run: () => openDialog(<RevokeToken name={name} />) },
        { label: "Delete", danger: true, run: () => openDialog(<DeleteAccount name={name} />) },
      ]}
    />
  );
}

export function ServiceAccounts(): ReactNode {
  const { can } = useSession();
  return (
    <Listing
      label="Service accounts"
      noun="service account"
      query={useGet("/api/v1/serviceaccount")}
      textOf={textOf}
      rowKey={(account) => account.name}
      columns={columns}
      add={can("ManageUsers") && { label: "Create service account", dialog: <EditAccount /> }}
      menu={menu}
      empty={
        <Empty title="No service accounts" icon={KeyRound}>
          A service account gives a script or a pipeline a token for the API, with the rights of its groups.
        </Empty>
      }
    />
  );
}
