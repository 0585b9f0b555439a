import { Anchor } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { itemsOf } from "../api/types";
import { Code } from "./Code";
import { type Column, DataTable } from "./DataTable";
import { Dialog, openDialog } from "./dialogs";
import { localTime, type Moment, words } from "./format";
import { NoMatches, SearchBar, useSearch } from "./Search";
import { Empty, Loaded } from "./states";
import { Status, type Tone } from "./Status";
import { Time } from "./Time";

interface Line {
  timestamp: Moment;
  level: string;
  logger: string;
  message: string;
}

const tones: Record<string, Tone> = { ERROR: "bad", WARN: "warn" };
const textOf = (line: Line) => `${line.level} ${line.logger} ${line.message}`;

function show(line: Line): void {
  openDialog(
    <Dialog wide title={`${words(line.level)} from ${line.logger} at ${localTime(line.timestamp)}`}>
      <Code label="Message">{line.message}</Code>
    </Dialog>,
  );
}

const columnsOf = (source: string): Column<Line>[] => [
  {
    title: "Time",
    width: 170,
    cell: (line) => (
      <Anchor component="button" type="button" inherit onClick={() => show(line)}>
        <Time at={line.timestamp} />
      </Anchor>
    ),
  },
  { title: "Level", width: 90, cell: (line) => <Status tone={tones[line.level] ?? "quiet"}>{words(line.level)}</Status> },
  { title: source, width: 220, cell: (line) => line.logger },
  { title: "Message", cell: (line) => <span className="mono">{line.message}</span> },
];

interface Props {
  /** The lines, oldest first. */
  query: UseQueryResult<readonly Line[]>;
  /** The title above their loggers. */
  source: string;
  /** More filters. */
  children?: ReactNode;
}

/** A log, newest first, with a search. */
export function LogLines({ query, source, children }: Props): ReactNode {
  const all = useMemo(() => [...itemsOf(query.data)].reverse(), [query.data]);
  const columns = useMemo(() => columnsOf(source), [source]);
  const found = useSearch(all, textOf);
  const none = (
    <Empty title="Nothing has been logged" icon={ScrollText}>
      Lines appear here as they are written.
    </Empty>
  );
  return (
    <>
      <SearchBar noun="line" shown={found.length} total={all.length}>
        {children}
      </SearchBar>
      <Loaded query={query}>
        {() => (
          <DataTable
            label="Log lines"
            rows={found}
            columns={columns}
            onOpen={show}
            rowKey={(_, at) => String(at)}
            empty={all.length > 0 ? <NoMatches /> : none}
          />
        )}
      </Loaded>
    </>
  );
}
