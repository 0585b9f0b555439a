import { Users } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { DataTable } from "../../ui/DataTable";
import { Empty } from "../../ui/states";
import { idOf, useGroupColumns } from "../consumers/columns";
import { type Group, worstFirst } from "../consumers/groups";

const shown = 5;

export function WorstLag({ groups }: { groups: readonly Group[] }): ReactNode {
  const worst = useMemo(() => groups.toSorted(worstFirst).slice(0, shown), [groups]);
  return (
    <DataTable
      label="Groups with the worst lag"
      rows={worst}
      columns={useGroupColumns({ brief: true })}
      rowKey={idOf}
      maxHeight={210}
      empty={<Empty title="No consumer groups" icon={Users} />}
    />
  );
}
