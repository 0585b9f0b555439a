import { Lock, ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../../api/client";
import { stringify } from "../../api/json";
import { useApi, useGet } from "../../api/queries";
import type { Item } from "../../api/types";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import type { Column } from "../../ui/DataTable";
import { ConfirmDialog, openDialog } from "../../ui/dialogs";
import { Empty } from "../../ui/states";
import { Notice, Status } from "../../ui/Status";
import { AddAcl } from "./AddAcl";
import { removedBy } from "./fields";
import { Listing } from "./Listing";

type Acl = Item<"/api/acl">;

const textOf = (acl: Acl) => Object.values(acl).join(" ");

/** The names on which changing an ACL takes ShowTopic. */
function reachOf({ resourceType, resourceName, patternType }: Acl): string {
  if (!["Topic", "Group", "TransactionalId"].includes(resourceType)) return "*";
  return patternType === "Prefixed" ? `${resourceName}*` : resourceName;
}

const columns: Column<Acl>[] = [
  { title: "Principal", value: (acl) => acl.principal },
  {
    title: "Permission",
    width: 110,
    value: (acl) => acl.permissionType,
    cell: (acl) => <Status tone={acl.permissionType === "Deny" ? "bad" : "good"}>{acl.permissionType}</Status>,
  },
  { title: "Operation", width: 140, value: (acl) => acl.operation },
  { title: "Resource type", width: 140, value: (acl) => acl.resourceType },
  { title: "Resource", value: (acl) => acl.resourceName },
  { title: "Pattern", width: 100, value: (acl) => acl.patternType },
  { title: "Host", width: 140, value: (acl) => acl.host },
];

export function Acls(): ReactNode {
  const { can } = useSession();
  const query = useGet("/api/acl");
  if (query.error instanceof ApiError && query.error.message.includes("no authorizer")) {
    return (
      <Empty title="This cluster has no authorizer" icon={ShieldOff}>
        So it keeps no ACLs, and any client that can connect may do anything. To use ACLs, set{" "}
        <span className="mono">authorizer.class.name</span> on the brokers.
      </Empty>
    );
  }
  return (
    <Listing
      label="ACLs"
      noun="ACL"
      query={query}
      textOf={textOf}
      rowKey={(acl) => stringify(acl)}
      columns={columns}
      add={can("ManageKafkaSettings") && { label: "Add ACL", dialog: <AddAcl /> }}
      menu={(acl) => (
        <Actions
          of={`${acl.permissionType} ${acl.principal} ${acl.operation} on ${acl.resourceName}`}
          actions={[
            { label: "Delete", danger: true, shown: can("ShowTopic", reachOf(acl)), run: () => openDialog(<DeleteAcl acl={acl} />) },
          ]}
        />
      )}
      empty={
        <Empty title="No ACLs" icon={Lock}>
          An ACL allows or denies one of Kafka’s clients an operation on a resource.
        </Empty>
      }
    />
  );
}

function DeleteAcl({ acl }: { acl: Acl }): ReactNode {
  const api = useApi();
  const dryRun = async () => {
    const gone = removedBy(await api.delete("/api/acl", { body: acl, query: { dryRun: true } }));
    return (
      <Notice tone="warn">
        This ACL will no longer {gone.permissionType.toLowerCase()} {gone.principal} the operation {gone.operation} on{" "}
        {gone.patternType === "Prefixed" ? `each ${gone.resourceType} that starts with` : `the ${gone.resourceType}`}{" "}
        <span className="mono">{gone.resourceName}</span>, from {gone.host === "*" ? "any host" : gone.host}. Other ACLs stay.
      </Notice>
    );
  };
  const remove = async () => {
    await api.delete("/api/acl", { body: acl });
    return "Deleted the ACL.";
  };
  return <ConfirmDialog title="Delete ACL" name={acl.principal} verb="Delete ACL" dryRun={dryRun} onConfirm={remove} />;
}
