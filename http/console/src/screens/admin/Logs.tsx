import { Anchor, SegmentedControl, Text } from "@mantine/core";
import { ScrollText } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useGet } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { useParam } from "../../app/location";
import { Code } from "../../ui/Code";
import { type Column, DataTable } from "../../ui/DataTable";
import { Dialog, openDialog } from "../../ui/dialogs";
import { localTime, words } from "../../ui/format";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { Status, type Tone } from "../../ui/Status";
import { Time } from "../../ui/Time";

type Line = Item<"/api/logs/{log}">;

const tones: Record<string, Tone> = { ERROR: "bad", WARN: "warn" };
const textOf = (line: Line) => `${line.level} ${line.logger} ${line.message}`;

function show(line: Line): void {
  openDialog(
    <Dialog wide title={`${words(line.level)} from ${line.logger} at ${localTime(line.timestamp)}`}>
      <Code label="Message">{line.message}</Code>
    </Dialog>,
  );
}

const columns: Column<Line>[] = [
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
  { title: "Source", width: 170, cell: (line) => line.logger },
  { title: "Message", cell: (line) => <span className="mono">{line.message}</span> },
];

const logs = [
  { value: "info", label: "Server" },
  { value: "metrics", label: "Metrics" },
];

export function Logs(): ReactNode {
  const [log, setLog] = useParam("log", "info");
  const query = useGet("/api/logs/{log}", { path: { log } });
  const all = useMemo(() => [...itemsOf(query.data)].reverse(), [query.data]);
  const found = useSearch(all, textOf);
  return (
    <>
      <SearchBar noun="line" shown={found.length} total={all.length}>
        <SegmentedControl aria-label="Log" data={logs} value={log} onChange={setLog} />
      </SearchBar>
      <Loaded query={query}>
        {() => (
          <DataTable
            label="Log lines"
            rows={found}
            columns={columns}
            onOpen={show}
            rowKey={(_, at) => String(at)}
            empty={
              all.length > 0 ? (
                <NoMatches />
              ) : (
                <Empty title="Nothing has been logged" icon={ScrollText}>
                  Lines appear here as the server writes them.
                </Empty>
              )
            }
          />
        )}
      </Loaded>
      <Text c="dimmed">
        The last 1,000 lines since the server started, newest first. A value that reads [withheld] is in its standard error.
      </Text>
    </>
  );
}
