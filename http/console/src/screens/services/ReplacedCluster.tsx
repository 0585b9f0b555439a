import { Button, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi, useGet } from "../../api/queries";
import { Changes } from "../../ui/Changes";
import { ConfirmDialog, openDialog } from "../../ui/dialogs";
import { Notice } from "../../ui/Status";
import { useClusterRights } from "./rights";

/** What to do when the brokers report another cluster than the journal's. */
export function ReplacedCluster(): ReactNode {
  const manages = useClusterRights().expects;
  const cluster = useGet("/api/v1/cluster").data;
  const found = cluster?.foundClusterId;
  if (cluster?.condition !== "replaced" || !found) return null;
  return (
    <Notice
      tone="warn"
      action={
        manages && <Button onClick={() => openDialog(<Accept environment={cluster.name} found={found} />)}>Accept the new cluster</Button>
      }
    >
      Loupe makes no changes and runs no queries here until the brokers' addresses are corrected, or an admin accepts the new cluster.
    </Notice>
  );
}

function Accept({ environment, found }: { environment: string; found: string }): ReactNode {
  const api = useApi();
  const outcome = async () => {
    const { clusterId } = await api.get("/api/v1/cluster");
    return (
      <>
        <Changes before={{ "cluster id": clusterId }} after={{ "cluster id": found }} />
        <Text>Loupe will start afresh from what the new cluster holds. The old cluster's events stay in the journal.</Text>
      </>
    );
  };
  const accept = async () => {
    await api.post("/api/v1/cluster/accept", { body: { clusterId: found } });
    return `Accepted cluster ${found}.`;
  };
  return (
    <ConfirmDialog
      title={`Accept a new cluster for ${environment}`}
      name={environment}
      verb="Accept cluster"
      dryRun={outcome}
      onConfirm={accept}
    />
  );
}
