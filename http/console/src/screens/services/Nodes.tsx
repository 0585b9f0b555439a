import { Button } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { reasonOf } from "../../api/client";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { Section } from "../../ui/Page";
import { Empty, Stale } from "../../ui/states";
import { Ago } from "../../ui/Time";
import { Decommission } from "./Decommission";
import { Health, type Service, serviceNames } from "./health";
import { useClusterRights } from "./rights";
import { ServiceHealth } from "./ServiceHealth";

type Node = NonNullable<Service["nodes"]>[number] & { service: string };

export function Nodes(): ReactNode {
  const manages = useClusterRights().expects;
  const services = useGet("/api/v1/services").data;
  const cluster = useGet("/api/v1/cluster").data;
  const listed = itemsOf(cluster?.brokers);
  // The banner above every screen already tells of trouble with the whole cluster.
  const needsNotice = ({ nodes, problem }: Service) => itemsOf(nodes).length > 0 && !(problem && problem === cluster?.problem);
  const nodes = useMemo(
    () => serviceNames.flatMap(([key, service]) => itemsOf(services?.[key].nodes).map((node): Node => ({ ...node, service }))),
    [services],
  );
  const hasLeft = ({ id, status }: Node) => id != null && status === "down" && !listed.some((broker) => broker.id === id);
  const columns: Column<Node>[] = [
    { title: "Service", width: 140, value: (node) => node.service },
    { title: "Name", width: 120, value: (node) => (node.id == null ? (node.name ?? "") : `Broker ${node.id}`) },
    { title: "Address", width: 240, value: (node) => node.address },
    { title: "Status", width: 100, value: (node) => node.status, cell: (node) => <Health of={node.status} /> },
    {
      title: "Went down",
      width: 130,
      value: (node) => node.downSince,
      cell: (node) => node.downSince != null && <Ago at={node.downSince} />,
    },
    { title: "Problem", value: (node) => reasonOf(node.problem) },
  ];
  if (manages && nodes.some(hasLeft)) {
    columns.push({
      title: "Decommission",
      untitled: true,
      width: 140,
      cell: (node) =>
        hasLeft(node) && (
          <Button
            size="compact-xs"
            aria-label={`Decommission broker ${node.id}`}
            onClick={() => openDialog(<Decommission id={node.id!} />)}
          >
            Decommission
          </Button>
        ),
    });
  }
  return (
    <>
      <ServiceHealth />
      {services && (
        <>
          <Stale of={Object.values(services).filter(needsNotice)} />
          <Section title="Nodes">
            <DataTable
              label="Nodes"
              rows={nodes}
              columns={columns}
              rowKey={(_, index) => String(index)}
              sortParam="sort"
              maxHeight={520}
              empty={<Empty title="No node is known yet">The brokers appear once Loupe has reached the cluster.</Empty>}
            />
          </Section>
        </>
      )}
    </>
  );
}
