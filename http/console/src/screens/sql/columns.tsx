import { parseInteger, stringify } from "../../api/json";
import type { Column } from "../../ui/DataTable";
import { Time } from "../../ui/Time";
import { isNumber, textOf } from "./content";
import { Cell } from "./Detail";
import type { Result, Run } from "./useRun";

export const mostColumns = 60;

export const metadataColumns: Column<Result>[] = [
  { title: "_partition", width: 100, numeric: true, value: (row) => (row.partition < 0 ? null : row.partition) },
  { title: "_offset", width: 110, numeric: true, value: (row) => (row.partition < 0 ? null : row.offset) },
  { title: "_ts", width: 170, value: (row) => row.timestamp, cell: (row) => <Time at={row.partition < 0 ? null : row.timestamp} /> },
  { title: "_key", width: 160, value: (row) => row.key, cell: (row) => <Cell json={stringify(row.key)} /> },
];

/** A fraction becomes a float only to be sorted. */
function sortable(json = "null"): string | number | bigint | null {
  return json === "null" ? null : isNumber(json) ? (parseInteger(json) ?? Number(json)) : textOf(json);
}

function columnOf(name: string, title: string, sample: readonly Result[]): Column<Result> {
  const seen = sample.flatMap((row) => row.cells.get(name) ?? []).filter((json) => json !== "null");
  const longest = Math.max(title.length + 2, ...seen.map((json) => json.length));
  return {
    title,
    numeric: seen.length > 0 && seen.every(isNumber),
    width: longest > 40 ? undefined : 32 + Math.ceil(7.3 * longest),
    value: (row) => sortable(row.cells.get(name)),
    cell: (row) => <Cell json={row.cells.get(name)} />,
  };
}

/** The columns of a result, after the given ones, sized by a sample of its rows. */
export function columnsOf({ rows, names }: Run, first: Column<Result>[]): Column<Result>[] {
  const [columns, sample] = [[...first], [...rows.slice(0, 50), ...rows.slice(-10)]];
  for (const name of names.slice(0, mostColumns)) {
    let title = name || '""';
    while (columns.some((column) => column.title === title)) title += "′";
    columns.push(columnOf(name, title, sample));
  }
  // Without a column that takes the spare width, the others would drift apart.
  return columns.every(({ width }) => width) ? [...columns, { title: "End of row", untitled: true, cell: () => null }] : columns;
}
