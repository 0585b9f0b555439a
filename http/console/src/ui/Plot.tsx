import { type ReactNode, useEffect, useRef } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Line } from "./Chart";
import { duration, localTime } from "./format";

interface Props {
  lines: Line[];
  tones: string[];
  scale: "count" | "seconds";
  height: number;
  onPoint: (time: number | undefined) => void;
}

const variable = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const dates = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const [minute, hour, day] = [60, 3600, 86400];
const timeSteps = [0.1, 0.5, 1, 2, 5, 10, 15, 30].concat(
  [1, 2, 5, 10, 15, 30].map((n) => n * minute),
  [1, 2, 3, 6, 12].map((n) => n * hour),
  [1, 2, 5, 10, 20, 50, 100, 500, 1000, 10_000].map((n) => n * day),
);
const leastSpan = 5000;

/** One column for each moment. uPlot bridges `undefined`, which is another line's moment, and breaks at `null`. */
function align(lines: Line[]): uPlot.AlignedData {
  const times = [...new Set(lines.flatMap(({ points }) => points.map(({ time }) => time)))].sort((a, b) => a - b);
  const columns = lines.map(({ points }) => new Map(points.map(({ time, value }) => [time, value === null ? null : Number(value)])));
  return [times, ...columns.map((column) => times.map((time) => column.get(time)))];
}

/** A point with no neighbour makes no line, so it gets a dot, as does the latest. */
function dots(plot: uPlot, series: number): number[] {
  const own = Array.from(plot.data[series] ?? [], (value, index) => ({ value, index })).filter(({ value }) => value !== undefined);
  const dotted = (at: number) => at === own.length - 1 || (own[at - 1]?.value == null && own[at + 1]?.value == null);
  return own.filter(({ value }, at) => value !== null && dotted(at)).map(({ index }) => index);
}

function timeLabel(time: number, step: number): string {
  if (time % 1000 !== 0) return "";
  const text = localTime(time);
  return step >= day * 1000 || (step >= hour * 1000 && text.endsWith("00:00:00"))
    ? dates.format(time)
    : text.slice(11, step < minute * 1000 ? 19 : 16);
}

function options(tones: string[], scale: Props["scale"], onPoint: Props["onPoint"]): Omit<uPlot.Options, "width" | "height"> {
  const axis: uPlot.Axis = {
    stroke: () => variable("--mantine-color-dimmed"),
    font: `11px ${variable("--mantine-font-family")}`,
    ticks: { show: false },
    grid: { stroke: () => variable("--line"), width: 1 },
  };
  const labels = (values: number[]) => values.map((value) => (scale === "seconds" ? duration(value) : brief.format(value)));
  return {
    ms: 1,
    padding: [12, 22, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { size: 7 } },
    scales: {
      x: {
        range: ({ data: [times] }) => {
          const last = times[times.length - 1] ?? 0;
          return [Math.min(times[0] ?? 0, last - leastSpan), last];
        },
      },
      y: { range: (_, __, highest) => [0, Math.max(highest * 1.15, 1)] },
    },
    axes: [
      { ...axis, size: 26, space: 80, grid: { show: false }, values: (_, times, __, ___, step) => times.map((at) => timeLabel(at, step)) },
      {
        ...axis,
        space: 32,
        incrs: scale === "seconds" ? timeSteps : undefined,
        values: (_, values) => labels(values),
        size: (_, texts: string[] | null) => 14 + 6.5 * Math.max(2, ...(texts ?? []).map((text) => text.length)),
      },
    ],
    series: [
      {},
      ...tones.map((tone): uPlot.Series => {
        const stroke = () => variable(`--${tone}`);
        const fill = tones.length === 1 ? () => `${stroke()}1f` : undefined;
        return { stroke, fill, width: 1.75, points: { show: false, filter: dots, size: 6, stroke, fill: stroke } };
      }),
    ],
    hooks: { setCursor: [({ cursor: { idx }, data }) => onPoint(idx == null ? undefined : data[0][idx])] },
  };
}

/** Chart's canvas. It is a file of its own so that uPlot loads only when there is something to draw. */
export default function Plot({ lines, tones, scale, height, onPoint }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const lineCount = lines.length;
  useEffect(() => {
    const element = frame.current!;
    const size = () => ({ width: element.clientWidth, height });
    const made = new uPlot({ ...options(tones.slice(0, lineCount), scale, onPoint), ...size() }, undefined, element);
    const resizes = new ResizeObserver(() => made.setSize(size()));
    const themes = new MutationObserver(() => made.redraw());
    resizes.observe(element);
    themes.observe(document.documentElement, { attributeFilter: ["data-mantine-color-scheme"] });
    plot.current = made;
    return () => {
      resizes.disconnect();
      themes.disconnect();
      made.destroy();
    };
  }, [lineCount, tones, scale, height, onPoint]);
  useEffect(() => plot.current?.setData(align(lines))); // after every render, since the plot may be new
  return <div ref={frame} />;
}
