import { useRef, useState } from "react";
import { useSweeps } from "../../api/feed";
import type { Int } from "../../api/json";
import { useApi } from "../../api/queries";
import { extended, type Point, type Readings, readingsOf } from "../../api/readings";
import { duration } from "../../ui/format";

/** The samples' query for the last so many seconds. */
export function lastSeconds(seconds: number): { from: string; points: number } {
  return { from: new Date(Date.now() - seconds * 1000).toISOString(), points: 360 };
}

/** Stored steps and then live points, with a gap wherever a step is missing. Live points replace the steps that they overlap. */
export function joined(stored: readonly { time: Int; value: Int }[] | null | undefined, stepSeconds: Int, live: readonly Point[]): Point[] {
  const step = Number(stepSeconds) * 1000;
  // The server went on measuring while this page was not listening, so its steps serve up to the last break.
  const resumed = live.findLastIndex(({ value }, index) => value !== null && live[index - 1]?.value === null);
  const unbroken = stored?.length ? live.slice(Math.max(resumed, 0)) : live;
  const recent = step > 60_000 ? [] : unbroken; // a longer step may hold a peak from before they began
  const steps = (stored ?? [])
    .map(({ time, value }) => ({ time: Number(time), value }))
    .filter(({ time }) => time + step <= (recent[0]?.time ?? Infinity));
  const gapsAfter = steps.flatMap((point, index): Point[] => {
    const next = steps[index + 1] ?? recent[0] ?? { time: Date.now() - step };
    return next.time - point.time >= 2 * step ? [point, { time: point.time + step, value: null }] : [point];
  });
  return [...gapsAfter, ...recent];
}

/** Says what a point is when it is not a moment's value, as in "Peak of each 1 h". */
export function stepNote(summary: "Peak" | "Mean", stepSeconds: Int = 0): string | undefined {
  return stepSeconds > 60 ? `${summary} of each ${duration(Number(stepSeconds))}` : undefined;
}

type Trails = ReadonlyMap<string, readonly Point[]>;

/** A point for each sweep while the view is open, in each series that `read` names. */
export function useTrails(read: (readings: Readings) => [name: string, value: Int | null | undefined][]): Trails {
  const { environment } = useApi();
  const source = useRef(readingsOf(environment));
  const grown = (trails: Trails, broken: boolean): Trails => {
    const readings = readingsOf(environment);
    if (!readings) return trails;
    const { time } = readings;
    return new Map(read(readings).map(([name, value]) => [name, extended(trails.get(name) ?? [], { time, value: value ?? null }, broken)]));
  };
  const [trails, setTrails] = useState(() => grown(new Map(), false));
  useSweeps(() => {
    const broken = source.current !== readingsOf(environment);
    source.current = readingsOf(environment);
    setTrails((old) => grown(old, broken));
  });
  return trails;
}
