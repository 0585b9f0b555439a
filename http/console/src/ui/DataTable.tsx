import { type ColumnDef, functionalUpdate, getCoreRowModel, type SortingState, useReactTable } from "@tanstack/react-table";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { memo, type MouseEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { useParam } from "../app/location";
import classes from "./DataTable.module.css";
import { count, unknown } from "./format";
import { type Sortable, Sorter } from "./sorter";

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

function useSorting(initial: string, param: string | undefined): [SortingState, (sorting: SortingState) => void] {
  const inAddress = useParam(param ?? "", initial);
  const inMemory = useState(initial);
  const [order, setOrder] = param ? inAddress : inMemory;
  return [
    useMemo(() => (order ? [{ id: `:${order.replace(/^-/, "")}`, desc: order.startsWith("-") }] : []), [order]),
    ([by]) => setOrder(by ? `${by.desc ? "-" : ""}${by.id.slice(1)}` : ""),
  ];
}

/** The rows' indexes, in the order that they are shown. */
function useOrder<T>({ rows, columns }: Props<T>, [by]: SortingState): number[] {
  const [sorter] = useState(() => new Sorter());
  const value = columns.find(({ title }) => `:${title}` === by?.id)?.value;
  const sorts = value !== undefined;
  return useMemo(
    () =>
      value && by
        ? sorter.order(
            rows.map((row) => value(row)),
            by.desc,
          )
        : [...rows.keys()],
    // eslint-disable-next-line react-hooks/exhaustive-deps -- columns are made anew at each render
    [sorter, rows, by, sorts],
  );
}

function Line<T>({ of: { columns, isChosen, onOpen }, row, index }: { of: Props<T>; row: T; index: number }): ReactNode {
  const open = ({ currentTarget, target }: MouseEvent) => {
    const clicked = target as Element;
    if (currentTarget.contains(clicked) && !clicked.closest("a, button, label, input") && getSelection()?.isCollapsed) onOpen?.(row);
  };
  return (
    <tr aria-rowindex={index + 2} data-chosen={isChosen?.(row)} onClick={open}>
      {columns.map((column) => (
        <td key={column.title} data-numeric={column.numeric}>
          {contentOf(column, row)}
        </td>
      ))}
    </tr>
  );
}

// Scrolling leaves the table's props as they were, so it draws only the lines that come into view.
const KeptLine = memo(Line) as typeof Line;

/** A sortable table of one-line rows, which draws only those in view. */
export function DataTable<T>(props: Props<T>): ReactNode {
  const { label, rows, columns, rowKey, empty, sort = "", sortParam, maxHeight, onOpen } = props;
  const [sorting, setSorting] = useSorting(sort, sortParam);
  const order = useOrder(props, sorting);
  const frame = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => frame.current,
    estimateSize: () => rowHeight,
    overscan: 6,
  });
  const inView = virtual.getVirtualItems();
  const above = inView[0]?.start ?? 0;
  const below = virtual.getTotalSize() - (inView.at(-1)?.end ?? 0);
  const definitions = useMemo(
    () =>
      columns.map(({ title, value, numeric = false }): ColumnDef<T> => ({ id: `:${title}`, accessorFn: value, sortDescFirst: numeric })),
    [columns],
  );
  // TanStack Table makes a heavy object of each row that it is given, so it gets only those in view.
  const table = useReactTable({
    data: inView.map(({ index }) => rows[order[index]!]!),
    columns: definitions,
    state: { sorting },
    onSortingChange: (change) => setSorting(functionalUpdate(change, sorting)),
    manualSorting: true,
    enableSortingRemoval: false,
    autoResetAll: false,
    getCoreRowModel: getCoreRowModel(),
  });

  const heading = ({ title, value, numeric, width, untitled }: Column<T>) => {
    const column = table.getColumn(`:${title}`)!;
    const desc = column.getIsSorted() ? column.getIsSorted() === "desc" : undefined;
    const Arrow = desc ? ArrowDown : ArrowUp;
    return (
      <th
        key={title}
        style={{ width }}
        data-numeric={numeric}
        aria-sort={desc === undefined ? undefined : desc ? "descending" : "ascending"}
      >
        {value ? (
          <button type="button" onClick={() => column.toggleSorting()}>
            {title}
            {desc !== undefined && <Arrow size={12} aria-hidden />}
          </button>
        ) : (
          <span className={untitled ? classes.unseen : undefined}>{title}</span>
        )}
      </th>
    );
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
            {table.getRowModel().rows.map(({ original }, place) => {
              const { index } = inView[place]!;
              return <KeptLine key={rowKey(original, order[index]!)} of={props} row={original} index={index} />;
            })}
            {below > 0 && <tr aria-hidden style={{ height: below }} />}
          </tbody>
        </table>
      )}
    </div>
  );
}
