import { lazy, type ReactNode, Suspense, useState } from "react";
import type { Int } from "../api/json";
import type { Point } from "../api/readings";
import classes from "./Chart.module.css";
import { localTime, unknown } from "./format";
import type { Tone } from "./Status";

const Plot = lazy(() => import("./Plot"));

export interface Line {
  name: string;
  /** Oldest first. */
  points: readonly Point[];
}

/** The colours of a chart's lines, and so the most that it can tell apart. */
export const lineTones: Tone[] = ["info", "warn", "good", "bad", "quiet"];

interface Props {
  label: string;
  lines: Line[];
  format: (value: Int) => string;
  /** What the vertical axis counts. */
  scale?: "count" | "seconds";
  height?: number;
  /** What a point stands for. */
  note?: string;
}

function describe({ name, points }: Line, format: Props["format"]): string {
  const known = points.flatMap(({ value }) => value ?? []);
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || known.length === 0) return `${name}: not measured.`;
  const lowest = format(known.reduce((a, b) => (b < a ? b : a)));
  const highest = format(known.reduce((a, b) => (b > a ? b : a)));
  const latest = last.value === null ? "not known" : format(last.value);
  return `${name}: latest ${latest}, lowest ${lowest}, highest ${highest}, from ${localTime(first.time)} to ${localTime(last.time)}.`;
}

/** Lines over time. The legend has their latest values, or those under the pointer. */
export function Chart({ label, lines, format, scale = "count", height = 180, note }: Props): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const measured = lines.some(({ points }) => points.some(({ value }) => value !== null));
  return (
    <div className={classes.chart}>
      <div className={classes.legend}>
        {lines.map(({ name, points }, index) => {
          const value = (pointed === undefined ? points.at(-1) : points.find(({ time }) => time === pointed))?.value;
          return (
            <span key={name} className={classes.key} data-tone={lineTones[index]}>
              <span className="dimmed">{name}</span>
              <b>{value == null ? unknown : format(value)}</b>
            </span>
          );
        })}
        <span className={classes.moment}>{pointed === undefined ? note : localTime(pointed)}</span>
      </div>
      {measured ? (
        <div style={{ height }} role="img" aria-label={`${label}. ${lines.map((line) => describe(line, format)).join(" ")}`}>
          <Suspense>
            <Plot lines={lines} tones={lineTones} scale={scale} height={height} onPoint={setPointed} />
          </Suspense>
        </div>
      ) : (
        <div style={{ height }} className={classes.nothing}>
          Nothing has been measured yet
        </div>
      )}
    </div>
  );
}
