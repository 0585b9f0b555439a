import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { itemsOf, type Plan } from "../../api/types";
import { useSession } from "../../app/session";
import { ConfirmDialog } from "../../ui/dialogs";
import { plural } from "../../ui/format";
import { Notice } from "../../ui/Status";

const route = "/api/v1/kafka/brokers/{id}/decommission";

export function Decommission({ id }: { id: number }): ReactNode {
  const api = useApi();
  const { can } = useSession();
  const dryRun = async () => {
    const { before } = (await api.post(route, { path: { id }, query: { dryRun: true } })) as Plan<"post", typeof route>;
    const loads = can("ViewKafkaSettings") ? await api.get("/api/v1/kafka/brokers") : null;
    const replicas = itemsOf(loads).find((broker) => broker.id === id)?.replicas ?? 0;
    return (
      <>
        <Text>
          Loupe will stop expecting broker {id}
          {before && `, last seen at ${before.host}:${before.port},`} and resolve its alert. Nothing changes in Kafka. If the broker
          returns, Loupe watches it again.
        </Text>
        {replicas > 0 && <Notice tone="warn">It still holds {plural(replicas, "replica")}, which this does not move.</Notice>}
      </>
    );
  };
  const confirm = async () => {
    await api.post(route, { path: { id } });
    return `Decommissioned broker ${id}.`;
  };
  return (
    <ConfirmDialog title={`Decommission broker ${id}`} name={`broker ${id}`} verb="Decommission" dryRun={dryRun} onConfirm={confirm} />
  );
}
