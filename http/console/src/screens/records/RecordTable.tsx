import type { ReactNode } from "react";
import { useParam } from "../../app/location";
import { type Column, DataTable } from "../../ui/DataTable";
import { count } from "../../ui/format";
import { Status } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { Cell, Opener } from "../sql/Detail";
import type { Row } from "../sql/query";
import { contentOf, placeOf, type Side } from "./content";

function SideCell({ side }: { side: Side }): ReactNode {
  return (
    <>
      {side.isBytes && <Status tone="warn">Not decoded</Status>} <Cell json={side.json} />
    </>
  );
}

function valueOf(row: Row): ReactNode {
  const { value } = contentOf(row);
  return value.json === "null" && value.size === 0 ? <Status tone="quiet">Tombstone</Status> : <SideCell side={value} />;
}

/** It does not sort, since it holds only a part of the topic. */
export function RecordTable({ rows, empty }: { rows: readonly Row[]; empty: ReactNode }): ReactNode {
  const [chosen, choose] = useParam("record");
  const open = (row: Row) => choose(placeOf(row));
  const opener = (row: Row) => (
    <Opener label={`Open offset ${row.offset} of partition ${row.partition}`} onClick={() => open(row)}>
      {count(row.offset)}
    </Opener>
  );
  const longest = Math.max(...rows.slice(0, 100).map(({ offset }) => count(offset).length));
  const columns: Column<Row>[] = [
    { title: "Time", width: 168, cell: (row) => <Time at={row.timestamp < 0 ? null : row.timestamp} /> },
    { title: "Partition", width: 84, numeric: true, cell: (row) => row.partition },
    { title: "Offset", width: Math.max(84, 32 + 8 * longest), numeric: true, cell: opener },
    { title: "Key", width: 160, cell: (row) => <SideCell side={contentOf(row).key} /> },
    { title: "Value", cell: valueOf },
  ];
  return (
    <DataTable
      label="Records"
      rows={rows}
      columns={columns}
      rowKey={placeOf}
      onOpen={open}
      isChosen={(row) => placeOf(row) === chosen}
      empty={empty}
    />
  );
}
