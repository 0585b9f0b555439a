import { type ColumnDef, getCoreRowModel, getSortedRowModel, type SortingState, useReactTable } from "@tanstack/react-table";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type MouseEvent, type ReactNode, useMemo, useRef, useState } from "react";
import type { Int } from "../api/json";
import { useParam } from "../app/location";
import classes from "./DataTable.module.css";
import { count, unknown } from "./format";

type Sortable = string | Int | null | undefined;

export interface Column<T> {
  /** Unique in its table. It names the column in the address. */
  title: string;
  /** What it sorts by, and shows unless there is a `cell`. */
  value?: (row: T) => Sortable;
  cell?: (row: T) => ReactNode;
  /** In pixels. Columns without one share the rest. */
  width?: number;
  /** Aligns to the right, and sorts the largest first. */
  numeric?: boolean;
  /** Hides the title from the eye, as above a row's buttons. */
  untitled?: boolean;
}

interface Props<T> {
  label: string;
  /** Keep its identity between renders, or a long list is sorted at each. */
  rows: readonly T[];
  columns: Column<T>[];
  rowKey: (row: T, index: number) => string;
  empty: ReactNode;
  /** A column's title, with "-" before it for descending. */
  sort?: string;
  /** The address's parameter for the order. Without one, the order is forgotten. */
  sortParam?: string;
  /** In pixels, for a table among other things. Without it, the table may take the page's height. */
  maxHeight?: number;
  /** For a click on a row. Give keyboards a link or button in a cell too. */
  onOpen?: (row: T) => void;
  isChosen?: (row: T) => boolean;
}

const rowHeight = 32;
const leastWidth = 140;
const collator = new Intl.Collator("en", { numeric: true });

function compare(a: NonNullable<Sortable>, b: NonNullable<Sortable>): number {
  return typeof a === "string" || typeof b === "string" ? collator.compare(String(a), String(b)) : a < b ? -1 : a > b ? 1 : 0;
}

function contentOf<T>(column: Column<T>, row: T): ReactNode {
  if (column.cell) return column.cell(row);
  const value = column.value?.(row);
  return typeof value === "string" ? value : column.numeric ? count(value) : String(value ?? unknown);
}

/** Shows the whole of a cell that is cut short. */
function explainOverflow({ target }: MouseEvent): void {
  const cell = (target as Element).closest("td");
  if (cell) cell.title = cell.scrollWidth > cell.clientWidth ? cell.innerText.slice(0, 1000) : "";
}

function useSorting(initial: string, param: string | undefined): [SortingState, (order: string) => void] {
  const inAddress = useParam(param ?? "", initial);
  const inMemory = useState(initial);
  const [order, setOrder] = param ? inAddress : inMemory;
  return [useMemo(() => (order ? [{ id: order.replace(/^-/, ""), desc: order.startsWith("-") }] : []), [order]), setOrder];
}

/** A sortable table of one-line rows, which draws only those in view. */
export function DataTable<T>({
  label,
  rows,
  columns,
  rowKey,
  empty,
  sort = "",
  sortParam,
  maxHeight,
  onOpen,
  isChosen,
}: Props<T>): ReactNode {
  const [sorting, setOrder] = useSorting(sort, sortParam);
  const definitions = columns.map(({ title, value }): ColumnDef<T> => ({
    id: `:${title}`,
    accessorFn: (row) => value?.(row) ?? undefined,
    sortUndefined: "last",
    sortingFn: (a, b, id) => compare(a.getValue(id), b.getValue(id)),
  }));
  const sortedBy = useMemo(() => sorting.map(({ id, desc }) => ({ id: `:${id}`, desc })), [sorting]);
  const table = useReactTable({
    data: rows as T[],
    columns: definitions,
    state: { sorting: sortedBy },
    autoResetPageIndex: false,
    getCoreRowModel: getCoreRowModel(),
    getSortedRowModel: getSortedRowModel(),
  });
  const sorted = table.getRowModel().rows;
  const frame = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: sorted.length,
    getScrollElement: () => frame.current,
    estimateSize: () => rowHeight,
    overscan: 10,
  });
  const inView = virtual.getVirtualItems();
  const above = inView[0]?.start ?? 0;
  const below = virtual.getTotalSize() - (inView.at(-1)?.end ?? 0);

  const heading = ({ title, value, numeric, width, untitled }: Column<T>) => {
    const desc = sorting[0]?.id === title ? sorting[0].desc : undefined;
    const Arrow = desc ? ArrowDown : ArrowUp;
    return (
      <th
        key={title}
        style={{ width }}
        data-numeric={numeric}
        aria-sort={desc === undefined ? undefined : desc ? "descending" : "ascending"}
      >
        {value ? (
          <button type="button" onClick={() => setOrder((desc === undefined ? numeric : !desc) ? `-${title}` : title)}>
            {title}
            {desc !== undefined && <Arrow size={12} aria-hidden />}
          </button>
        ) : (
          <span className={untitled ? classes.unseen : undefined}>{title}</span>
        )}
      </th>
    );
  };
  const open = (event: MouseEvent, row: T) => {
    const target = event.target as Element;
    if (event.currentTarget.contains(target) && !target.closest("a, button, label, input") && getSelection()?.isCollapsed) onOpen?.(row);
  };

  return (
    <div
      ref={frame}
      className={classes.frame}
      style={{ maxHeight }}
      data-fills={!maxHeight && rows.length > 6}
      tabIndex={0}
      role="group"
      aria-label={label}
    >
      {rows.length === 0 ? (
        empty
      ) : (
        <table
          aria-label={label}
          aria-rowcount={rows.length + 1}
          style={{ minWidth: columns.reduce((sum, { width }) => sum + (width ?? leastWidth), 0) }}
        >
          <thead>
            <tr aria-rowindex={1}>{columns.map(heading)}</tr>
          </thead>
          <tbody onMouseOver={explainOverflow} data-opens={Boolean(onOpen)}>
            {above > 0 && <tr aria-hidden style={{ height: above }} />}
            {inView.map(({ index }) => {
              const { original: row, index: place } = sorted[index]!;
              return (
                <tr key={rowKey(row, place)} aria-rowindex={index + 2} data-chosen={isChosen?.(row)} onClick={(event) => open(event, row)}>
                  {columns.map((column) => (
                    <td key={column.title} data-numeric={column.numeric}>
                      {contentOf(column, row)}
                    </td>
                  ))}
                </tr>
              );
            })}
            {below > 0 && <tr aria-hidden style={{ height: below }} />}
          </tbody>
        </table>
      )}
    </div>
  );
}
