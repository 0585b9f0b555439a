import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { type Answer, itemsOf } from "../../api/types";
import { type Column, DataTable } from "../../ui/DataTable";
import { count, plural } from "../../ui/format";

export type Outcome = Answer<"put", "/api/consumers/{group}/offsets">;
type Move = NonNullable<Outcome["partitions"]>[number];

/** How far forwards a commit goes. It is unknown if either side has none. */
const distance = (move: Move) => (move.old === null || move.new === null ? undefined : BigInt(move.new) - BigInt(move.old));
const offsets = (amount: bigint) => `${count(amount)} ${amount === 1n ? "offset" : "offsets"}`;

export const moved = (outcome: Outcome): Move[] => itemsOf(outcome.partitions).filter((move) => move.old !== move.new);

function effectOf(move: Move): string {
  const by = distance(move);
  const effect = by === undefined ? "First commit" : by > 0n ? `Skips ${count(by)}` : by < 0n ? `Reads ${count(-by)} again` : "Stays";
  return move.note === "fell_back_to_end" ? `${effect}; no record is that late` : effect;
}

const before: Column<Move>[] = [
  { title: "Topic", value: (move) => move.topic },
  { title: "Partition", value: (move) => move.partition, numeric: true, width: 90 },
  { title: "Commit now", value: (move) => move.old, numeric: true, width: 130 },
];
const after: Column<Move>[] = [
  { title: "Commit after", value: (move) => move.new, numeric: true, width: 130 },
  { title: "Effect", cell: effectOf, width: 260 },
];

function MoveTable({ plan, columns }: { plan: Outcome; columns: Column<Move>[] }): ReactNode {
  const rows = itemsOf(plan.partitions);
  const key = ({ topic, partition }: Move) => `${topic} ${partition}`;
  return rows.length > 0 && <DataTable label="Preview" rows={rows} columns={columns} rowKey={key} maxHeight={290} empty={null} />;
}

/** The dry run of a reset. */
export function ResetPreview({ plan }: { plan: Outcome }): ReactNode {
  const moves = moved(plan);
  const sum = (sign: bigint) => moves.map((move) => sign * (distance(move) ?? 0n)).reduce((all, by) => (by > 0n ? all + by : all), 0n);
  const effects = [sum(1n) > 0n && `skip ${offsets(sum(1n))}`, sum(-1n) > 0n && `read ${offsets(sum(-1n))} again`].filter(Boolean);
  return (
    <>
      <Text fw={500}>
        {moves.length === 0 ? "No partition would move." : `${plural(moves.length, "partition")} would move.`}
        {effects.length > 0 && ` The group would ${effects.join(" and ")}.`}
      </Text>
      <MoveTable plan={plan} columns={[...before, ...after]} />
    </>
  );
}

/** The dry run of a deletion. */
export function DeletionPreview({ plan }: { plan: Outcome }): ReactNode {
  const lost = moved(plan).length;
  return (
    <>
      <Text fw={500}>{lost === 0 ? "It has no commits to lose." : `${plural(lost, "commit")} would be deleted.`}</Text>
      <MoveTable plan={plan} columns={before} />
    </>
  );
}
