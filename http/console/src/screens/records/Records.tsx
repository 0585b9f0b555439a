import { Button, Group, Text } from "@mantine/core";
import { Pause, Play, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { setParams, usePlace } from "../../app/location";
import { useSession } from "../../app/session";
import { openDialog } from "../../ui/dialogs";
import { count, plural } from "../../ui/format";
import { Empty, Loaded, Loading } from "../../ui/states";
import { Status } from "../../ui/Status";
import { Split } from "../sql/Detail";
import { Ending, Scanning } from "../sql/Ending";
import { isWhole } from "../sql/query";
import { Filters } from "./Filters";
import { Produce } from "./Produce";
import { tailSize } from "./reader";
import { RecordDetail } from "./RecordDetail";
import { RecordTable } from "./RecordTable";
import { scopeOf } from "./scope";
import { type Mode, useRecords } from "./useRecords";

/** A topic's records, newest first. What is shown is all in the address. */
export function Records({ topic }: { topic: string }): ReactNode {
  const query = useGet("/api/topics/{topic}", { path: { topic } });
  // The page around this already says when the topic could not be renewed.
  if (!query.data) return <Loaded query={query}>{() => null}</Loaded>;
  return (
    <Browser
      key={`${topic}/${query.data.topicId}`}
      topic={topic}
      partitions={Number(query.data.partitions)}
      format={query.data.valueType}
    />
  );
}

function Browser({ topic, partitions, format }: { topic: string; partitions: number; format: string }): ReactNode {
  const { can } = useSession();
  const { params } = usePlace();
  const { scope, problems } = scopeOf(topic, partitions, params);
  const [live, chosen] = [params.get("live"), params.get("record")];
  const mode: Mode = Object.keys(problems).length > 0 ? "off" : live === null ? "pages" : live === "paused" ? "paused" : "live";
  const { rows, busy, more, progress, outcome, reader, again, written } = useRecords(scope, mode);

  // A mistake in the statement can only be in the typed condition.
  const mistake = outcome?.kind === "error" && outcome.fromLine > 0 && params.has("where") ? outcome.error : undefined;
  const timedOut = mode === "pages" && outcome?.kind === "end" && outcome.reason === "timeout" && scope.patience !== undefined;
  const expected = mistake !== undefined || mode === "off" || (mode !== "pages" && outcome?.kind === "stopped");
  const narrowed = scope.conditions.length > 0 || scope.time !== undefined || scope.partition !== undefined;
  const retry = timedOut ? (
    <Button onClick={() => setParams({ patient: "1" })}>Search everything</Button>
  ) : (
    !isWhole(outcome) && <Button onClick={again}>Try again</Button>
  );
  const empty =
    mode === "live" && busy ? (
      <Empty title="Waiting for records">They appear here as they are written.</Empty>
    ) : busy && mode !== "off" ? (
      <Loading />
    ) : !isWhole(outcome) ? (
      <Empty title="Nothing to show" icon={SearchX} />
    ) : narrowed ? (
      <Empty title="No record matches" icon={SearchX}>
        Try another filter, partition or place.
      </Empty>
    ) : (
      <Empty title="This topic has no records" />
    );

  return (
    <>
      <Filters partitions={partitions} problems={{ filter: mistake, ...problems }} onAgain={again}>
        <Button
          leftSection={live === "1" ? <Pause size={14} aria-hidden /> : <Play size={14} aria-hidden />}
          onClick={() => setParams({ live: live === "1" ? "paused" : "1", at: undefined })}
        >
          {live === null ? "Live tail" : live === "1" ? "Pause" : "Resume"}
        </Button>
        {can("InsertData", topic) && (
          <Button variant="filled" onClick={() => openDialog(<Produce topic={topic} format={format} onWritten={written} />)}>
            Produce
          </Button>
        )}
      </Filters>
      {!expected && (
        <Ending outcome={outcome} action={retry}>
          {timedOut && "These are the matches in what it had read by then."}
          {mode === "live" && "The tail has ended."}
        </Ending>
      )}
      <Split detail={chosen && <RecordDetail key={chosen} topic={topic} place={chosen} rows={rows} onWritten={written} />}>
        <RecordTable rows={rows} empty={empty} />
        <Group gap="xs" mih={30} flex="none">
          {mode === "live" && <Status tone={busy ? "good" : "warn"}>{busy ? "Following" : "Ended"}</Status>}
          {mode === "paused" && <Status tone="quiet">Paused</Status>}
          <Text c="dimmed">
            {plural(rows.length, "record")}, newest first
            {live !== null && `. The tail keeps the last ${count(tailSize)}, and resumes at the newest`}
            {mode === "pages" && isWhole(outcome) && !more && rows.length > 0 && `. There are no older ${narrowed ? "matches" : "ones"}`}.
          </Text>
          {busy && <Scanning progress={progress} />}
          <Group gap="xs" ml="auto">
            {live !== null && <Button onClick={() => setParams({ live: undefined })}>Leave the tail</Button>}
            {mode === "pages" && <Button onClick={busy ? reader.stop : again}>{busy ? "Stop" : "Refresh"}</Button>}
            {mode === "pages" && more && <Button onClick={() => busy || reader.older()}>Load older</Button>}
          </Group>
        </Group>
      </Split>
    </>
  );
}
