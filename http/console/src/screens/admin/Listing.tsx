import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { itemsOf } from "../../api/types";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Loaded } from "../../ui/states";
import type { UseQueryResult } from "@tanstack/react-query";

interface Props<T> {
  label: string;
  noun: string;
  nouns?: string;
  query: UseQueryResult<T[]>;
  /** What a search looks in. */
  textOf: (row: T) => string;
  rowKey: (row: T) => string;
  columns: Column<T>[];
  /** A row's menu. */
  menu: (row: T) => ReactNode;
  /** The button that adds one, or false for a user who may not. */
  add: false | { label: string; dialog: ReactNode };
  empty: ReactNode;
  maxHeight?: number;
}

/** A searchable list, sorted by its first column. */
export function Listing<T>({ noun, nouns, query, textOf, columns, menu, add, empty, ...table }: Props<T>): ReactNode {
  const all = itemsOf(query.data);
  const found = useSearch(all, textOf);
  const button = add && (
    <Button variant="filled" onClick={() => openDialog(add.dialog)}>
      {add.label}
    </Button>
  );
  return (
    <Loaded query={query}>
      {() => (
        <>
          <SearchBar noun={noun} nouns={nouns} shown={found.length} total={all.length} actions={button} />
          <DataTable
            {...table}
            rows={found}
            columns={add ? [...columns, { title: "Actions", untitled: true, width: 48, cell: menu }] : columns}
            sort={columns[0]?.title}
            sortParam="sort"
            empty={all.length > 0 ? <NoMatches /> : empty}
          />
        </>
      )}
    </Loaded>
  );
}
