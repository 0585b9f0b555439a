import { ActionIcon, Button, Switch, Text } from "@mantine/core";
import { HistoryIcon, X } from "lucide-react";
import type { ReactNode } from "react";
import { type Column, DataTable } from "../../ui/DataTable";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty } from "../../ui/states";
import { Ago } from "../../ui/Time";
import { Opener } from "./Detail";
import type { Entry, Kept } from "./kept";

const sqlOf = (entry: Entry) => entry.sql;

export function History({ kept, onUse }: { kept: Kept; onUse: (sql: string) => void }): ReactNode {
  const found = useSearch(kept.entries, sqlOf);
  const columns: Column<Entry>[] = [
    { title: "Run", width: 140, value: ({ at }) => at, cell: ({ at }) => <Ago at={at} /> },
    { title: "Statement", cell: ({ sql }) => <span className="mono">{sql}</span> },
    {
      title: "Edit",
      untitled: true,
      width: 56,
      cell: ({ sql }) => (
        <Opener label={`Edit ${sql.slice(0, 80)}`} onClick={() => onUse(sql)}>
          Edit
        </Opener>
      ),
    },
    {
      title: "Forget",
      untitled: true,
      width: 48,
      cell: ({ sql }) => (
        <ActionIcon size={24} aria-label={`Forget ${sql.slice(0, 80)}`} onClick={() => kept.forget(sql)}>
          <X size={14} />
        </ActionIcon>
      ),
    },
  ];
  return (
    <>
      <SearchBar
        noun="query"
        nouns="queries"
        shown={found.length}
        total={kept.entries.length}
        actions={<Button onClick={kept.clear}>Clear history</Button>}
      >
        <Switch label="Keep my queries" checked={kept.keeping} onChange={(event) => kept.setKeeping(event.target.checked)} />
      </SearchBar>
      <DataTable
        label="History"
        rows={found}
        columns={columns}
        rowKey={sqlOf}
        onOpen={({ sql }) => onUse(sql)}
        empty={kept.entries.length > 0 ? <NoMatches /> : <Empty title="No queries are kept" icon={HistoryIcon} />}
      />
      <Text c="dimmed">
        This browser keeps your queries, with any values in them, even after you log out. Clear them on a shared computer.
      </Text>
    </>
  );
}
