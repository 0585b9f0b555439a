import { Box, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { useApi } from "../../api/queries";
import { type Got, itemsOf } from "../../api/types";
import { type Column, DataTable } from "../../ui/DataTable";
import { Dialog, FormDialog, openDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { plural } from "../../ui/format";
import { Notice } from "../../ui/Status";

export type Placement = NonNullable<Got<"/api/v1/kafka/partitions/health">["offline"]>[number];
type Partition = Pick<Placement, "topic" | "partition">;

function PartitionTable<T extends Partition>({ label, rows, more }: { label: string; rows: T[]; more: Column<T>[] }): ReactNode {
  return (
    <DataTable
      label={label}
      rows={rows}
      columns={[{ title: "Topic", value: (row) => row.topic }, { title: "Partition", width: 100, value: (row) => row.partition }, ...more]}
      rowKey={(row) => `${row.topic}:${row.partition}`}
      maxHeight={300}
      empty={null}
    />
  );
}

/** Hands these partitions, and no others, to their first replicas. */
export function Elect({ partitions }: { partitions: Placement[] }): ReactNode {
  const api = useApi();
  const form = useForm({});
  const elect = async () => {
    const body = { partitions: partitions.map(({ topic, partition }) => ({ topic, partition })) };
    const results = itemsOf(await api.post("/api/v1/kafka/partitions/elect", { body }));
    const moved = `Moved ${plural(results.filter(({ result }) => result === "elected").length, "leader")}.`;
    const failed = results.filter(({ result }) => result === "failed");
    if (failed.length === 0) return moved;
    openDialog(
      <Dialog wide title="Some leaders did not move">
        <Notice tone="warn">
          {moved} Kafka refused {plural(failed.length, "election")}.
        </Notice>
        <Box mt="sm">
          <PartitionTable
            label="Failed elections"
            rows={failed}
            more={[{ title: "Reason", width: 420, value: (row) => reasonOf(row.reason) }]}
          />
        </Box>
      </Dialog>,
    );
    return undefined;
  };
  return (
    <FormDialog wide title="Elect preferred leaders" verb={`Move ${plural(partitions.length, "leader")}`} form={form} onSubmit={elect}>
      <Text>No records move. Clients of these partitions pause briefly while they find the new leader.</Text>
      <PartitionTable
        label="Leaders to move"
        rows={partitions}
        more={[
          { title: "From broker", width: 130, value: (row) => row.leader },
          { title: "To broker", width: 130, value: (row) => row.replicas?.[0] },
        ]}
      />
    </FormDialog>
  );
}
