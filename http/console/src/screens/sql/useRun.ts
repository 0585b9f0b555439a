import { useEffect, useRef, useState } from "react";
import { useApi } from "../../api/queries";
import { membersOf } from "./content";
import { batched, type Outcome, type Progress, type Row, runQuery } from "./query";

export interface Result extends Row {
  /** Its place in the result, from 1. */
  number: number;
  /** Each column's JSON. */
  cells: Map<string, string>;
}

export interface Run {
  id: number;
  sql: string;
  rows: readonly Result[];
  /** The columns, in the order in which they first came. */
  names: readonly string[];
  progress?: Progress;
  /** Absent while it runs. */
  outcome?: Outcome;
  seconds?: number;
}

// A live query, or a large LIMIT, would otherwise fill the browser's memory.
const mostRows = 100_000;
const mostCharacters = 100_000_000;

/** The studio's one query. Another run, or leaving the screen, stops it. */
export function useRun(): { run: Run | undefined; start: (sql: string) => void; stop: () => void } {
  const api = useApi();
  const [run, setRun] = useState<Run>();
  const current = useRef<AbortController>(null);
  useEffect(() => () => current.current?.abort(), []);

  async function start(sql: string): Promise<void> {
    current.current?.abort();
    const connection = (current.current = new AbortController());
    const began = performance.now();
    const [rows, names] = [[] as Result[], new Set<string>()];
    let shown: Run = { id: began, sql, rows: [], names: [] };
    let progress: Progress | undefined;
    let characters = 0;
    const isFull = () => rows.length >= mostRows || characters >= mostCharacters;
    const draw = (last?: Partial<Run>) => {
      if (rows.length > shown.rows.length) shown = { ...shown, rows: [...rows], names: [...names] };
      if (current.current === connection) setRun({ ...shown, progress, ...last });
    };
    const drawing = batched(draw, () => 100 + shown.rows.length / 10);
    draw();
    const outcome = await runQuery(api, sql, {
      signal: connection.signal,
      onRow(row) {
        if (isFull()) return connection.abort("full");
        const cells = membersOf(row.value) ?? new Map([["_value", row.value]]);
        for (const name of cells.keys()) names.add(name);
        rows.push({ ...row, number: rows.length + 1, cells });
        characters += row.value.length;
        drawing.soon();
      },
      onProgress(latest) {
        progress = latest;
        drawing.soon();
      },
    });
    drawing.cancel();
    draw({ outcome: connection.signal.reason === "full" ? { kind: "full" } : outcome, seconds: (performance.now() - began) / 1000 });
  }

  return { run, start: (sql) => void start(sql), stop: () => current.current?.abort() };
}
