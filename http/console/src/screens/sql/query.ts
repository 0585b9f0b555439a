import { type Api, ApiError, reasonOf } from "../../api/client";
import { type Int, parse } from "../../api/json";
import { identifier } from "./text";

// The frames of /api/v1/sql/data. OpenAPI has no shapes for a stream.

export interface Row {
  topic: string;
  /** -1 for a row that no one record gave. */
  partition: number;
  offset: Int;
  timestamp: Int;
  key: string | null;
  /** JSON text. */
  value: string;
}

export interface Progress {
  scannedRecords: Int;
  coveredOffsets: Int;
  totalOffsets: Int;
}

export interface End {
  reason: string;
  scannedRecords: Int;
  skippedRecords: Int;
  withheldOffsets: Int;
  offsets: { partition: number; min: Int; max: Int }[] | null;
}

/** Lines and columns count from 1, and are 0 if the fault is not in the statement. */
export interface Fault {
  error: string;
  fromLine: number;
  fromColumn: number;
}

/** `cut` is a connection that ended before the query did, and `full` a result that the browser cannot hold. */
export type Outcome = ({ kind: "end" } & End) | ({ kind: "error" } & Fault) | { kind: "stopped" | "cut" | "full" };

interface Options {
  signal?: AbortSignal;
  live?: boolean;
  onRow: (row: Row) => void;
  onProgress?: (progress: Progress) => void;
}

/** Runs a script. It never rejects: the outcome says how it ended. */
export async function runQuery(api: Api, sql: string, { signal, live, onRow, onProgress }: Options): Promise<Outcome> {
  let outcome: Outcome | undefined;
  const onEvent = ({ data }: { data: string }) => {
    if (signal?.aborted) return;
    const frame = () => parse(data.slice(1));
    if (data.startsWith("1")) onRow(frame() as Row);
    else if (data.startsWith("2")) outcome = { ...(frame() as End), kind: "end" };
    else if (data.startsWith("3")) outcome = { ...(frame() as Fault), kind: "error" };
    else if (data.startsWith("4")) onProgress?.(frame() as Progress);
  };
  try {
    await api.stream("post", "/api/v1/sql/data", { body: { sql, live, offsets: true, stats: 1 }, signal }, { onEvent });
  } catch (error) {
    if (error instanceof ApiError && error.status > 0) return failure(error);
  }
  return outcome ?? { kind: signal?.aborted ? "stopped" : "cut" };
}

export function failure(error: unknown): Outcome {
  return { kind: "error", error: reasonOf(error), fromLine: 0, fromColumn: 0 };
}

/** Runs a short script to its end, or rejects with why it did not get there. */
export async function collect(api: Api, sql: string, signal?: AbortSignal): Promise<{ rows: Row[]; end: End }> {
  const rows: Row[] = [];
  const outcome = await runQuery(api, sql, { signal, onRow: (row) => rows.push(row) });
  if (outcome.kind === "error") throw new Error(outcome.error);
  if (outcome.kind !== "end" || !isWhole(outcome)) throw new Error("The statement was cut short, so its outcome is not known.");
  return { rows, end: outcome };
}

/** The offsets that a lower bound leaves in each partition, or with none, the ends. Kafka's index answers, so nothing is scanned. */
export async function rangesOf(api: Api, topic: string, conditions: string[], bound?: string, signal?: AbortSignal): Promise<End> {
  const ask = (last: string) =>
    collect(api, `SELECT _meta.offset FROM ${identifier(topic)} WHERE ${[...conditions, last].join(" AND ")} LIMIT 1`, signal);
  // This finds no row, so it fails if a partition is offline. A query that fills its LIMIT would pass over that.
  const ends = await ask("_meta.offset > LAST_OFFSET()");
  return (bound === undefined ? ends : await ask(bound)).end;
}

/** Whether the query gave all that it asked for. */
export function isWhole(outcome: Outcome | undefined): boolean {
  return outcome?.kind === "end" && (outcome.reason === "end" || outcome.reason === "limit");
}

/** Calls `draw` soon after the returned function, once for any number of calls, so that a stream leaves time for the user. */
export function batched(draw: () => void, wait: () => number): { soon: () => void; cancel: () => void } {
  let timer: number | undefined;
  const cancel = () => {
    clearTimeout(timer);
    timer = undefined;
  };
  const soon = () => {
    timer ??= window.setTimeout(() => {
      cancel();
      draw();
    }, wait());
  };
  return { soon, cancel };
}
