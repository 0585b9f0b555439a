import { Button, Group, Switch, Text } from "@mantine/core";
import { Download, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { stringify } from "../../api/json";
import { href, useParam } from "../../app/location";
import { DataTable } from "../../ui/DataTable";
import { count, duration, plural } from "../../ui/format";
import { Facts } from "../../ui/Page";
import { Empty } from "../../ui/states";
import { Notice, Status } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { columnsOf, metadataColumns, mostColumns } from "./columns";
import { Detail, Opener, Part, Split } from "./Detail";
import { csvOf, download, jsonOf } from "./download";
import { Ending, Scanning } from "./Ending";
import { isWhole } from "./query";
import type { Result, Run } from "./useRun";

function Summary({ run: { rows, outcome, seconds, progress } }: { run: Run }): ReactNode {
  const end = outcome?.kind === "end" ? outcome : undefined;
  return (
    <>
      <Group gap="xs" role="status" aria-label="Outcome">
        {!outcome ? (
          <Status tone="info">Running</Status>
        ) : isWhole(outcome) ? (
          <Status tone={end?.reason === "end" ? "good" : "info"}>{end?.reason === "end" ? "Finished" : "Reached its LIMIT"}</Status>
        ) : (
          <Status tone={outcome.kind === "error" ? "bad" : "warn"}>{outcome.kind === "error" ? "Failed" : "Incomplete"}</Status>
        )}
        <Text c="dimmed" aria-hidden={!outcome}>
          {plural(rows.length, "row")}
          {end && ` · ${count(end.scannedRecords)} scanned`}
          {outcome && ` · ${duration(Math.max(seconds ?? 0, 0.1))}`}
        </Text>
      </Group>
      {!outcome && <Scanning progress={progress} />}
    </>
  );
}

function RowDetail({ row, onClose }: { row: Result; onClose: () => void }): ReactNode {
  const record = href(["topics", row.topic, "records"], { record: `${row.partition}:${row.offset}` });
  return (
    <Detail title={`Row ${count(row.number)}`} onClose={onClose}>
      {row.partition >= 0 && (
        <Facts
          of={[
            ["Partition", row.partition],
            ["Offset", row.topic.startsWith("__") ? count(row.offset) : <a href={record}>{count(row.offset)}</a>],
            ["Time", <Time at={row.timestamp} />],
          ]}
        />
      )}
      <Part label="Key" json={stringify(row.key)} absent="None" />
      <Part label="Value" json={row.value} absent="Null" />
    </Detail>
  );
}

export function NoRun(): ReactNode {
  return (
    <Empty title="Nothing has run yet" icon={SquareTerminal}>
      Write a statement and run it. SHOW TABLES lists the topics.
    </Empty>
  );
}

export function Results({ run, onGoTo }: { run: Run; onGoTo: (line: number, column: number) => void }): ReactNode {
  const { rows, names, outcome } = run;
  const [chosen, choose] = useState<Result>();
  const [metadata, setMetadata] = useParam("metadata");
  const opener = (row: Result) => (
    <Opener label={`Open row ${row.number}`} onClick={() => choose(row)}>
      {count(row.number)}
    </Opener>
  );
  const first = [{ title: "#", width: 80, value: (row: Result) => row.number, cell: opener }, ...(metadata ? metadataColumns : [])];
  const saver = (kind: string, text: () => string) => (
    <Button
      aria-label={`Download ${kind}`}
      leftSection={<Download size={14} aria-hidden />}
      disabled={rows.length === 0}
      onClick={() => download(`${isWhole(outcome) ? "result" : "incomplete-result"}.${kind.toLowerCase()}`, text())}
    >
      {kind}
    </Button>
  );
  const fault = outcome?.kind === "error" && outcome.fromLine > 0 ? outcome : undefined;
  const skipped = outcome?.kind === "end" ? outcome.skippedRecords : 0;
  const mayWrite = outcome?.kind !== "error" && /\b(insert|create|delete|truncate)\s/i.test(run.sql);
  return (
    <>
      <Group gap="xs" flex="none">
        <Summary run={run} />
        <Switch ml="auto" label="Metadata" checked={metadata !== ""} onChange={(event) => setMetadata(event.target.checked ? "1" : "")} />
        {saver("CSV", () => csvOf(rows, names, metadata !== ""))}
        {saver("JSON", () => jsonOf(rows, metadata !== ""))}
      </Group>
      <Ending outcome={outcome} action={fault && <Button onClick={() => onGoTo(fault.fromLine, fault.fromColumn)}>Go there</Button>}>
        {fault && `Line ${fault.fromLine}, column ${fault.fromColumn}. `}
        {outcome?.kind === "error" && rows.length > 0 && "The rows below came before this, and may be incomplete."}
        {mayWrite && "What it had already written or deleted stays so; the audit log has the outcome."}
      </Ending>
      {skipped > 0 && (
        <Notice tone="warn">{plural(skipped, "record")} could not be decoded. Those are left out, unless show.bad.records is set.</Notice>
      )}
      {names.length > mostColumns && (
        <Notice tone="info">
          The table shows {mostColumns} of {count(names.length)} columns. A row's detail and the downloads have them all.
        </Notice>
      )}
      {(rows.length > 0 || !outcome || isWhole(outcome)) && (
        <Split detail={chosen && <RowDetail row={chosen} onClose={() => choose(undefined)} />}>
          <DataTable
            label="Results"
            rows={rows}
            columns={columnsOf(run, first)}
            rowKey={(row) => String(row.number)}
            onOpen={choose}
            isChosen={(row) => row === chosen}
            empty={<Empty title={outcome ? "No rows" : "No rows yet"} />}
          />
        </Split>
      )}
    </>
  );
}
