import type { SampleFrame } from "./feed";
import type { Int } from "./json";

/** A value at a moment in Unix milliseconds. `null` begins a gap, where nothing was measured. */
export interface Point {
  time: number;
  value: Int | null;
}

/** Every value as of the last sweep. A frame alone has only those that changed. */
export interface Readings {
  environment: string;
  time: number;
  rates: Map<string, number>;
  /** By `lagKey`. */
  lags: Map<string, SampleFrame["lags"][number]>;
}

export const lagKey = (group: string, topic: string): string => `${topic} ${group}`; // a topic's name has no space

const trailSpan = 15 * 60_000;

/** A trail of recent points with one more. After a break, it has a gap before that point. */
export function extended(trail: readonly Point[], point: Point, broken: boolean): Point[] {
  const kept = trail.filter(({ time }) => time < point.time && time > point.time - trailSpan);
  const last = kept.at(-1);
  return broken && last ? [...kept, { time: (last.time + point.time) / 2, value: null }, point] : [...kept, point];
}

let current: Readings | undefined;
const totals = new Map<string, Point[]>();

/** The readings of the present connection. A new connection makes a new object. */
export function readingsOf(environment: string): Readings | undefined {
  return current?.environment === environment ? current : undefined;
}

/** The sum of all known rates at each recent sweep. The server keeps no such history. */
export function totalRates(environment: string): readonly Point[] {
  return totals.get(environment) ?? [];
}

export function forgetReadings(): void {
  current = undefined;
}

export function rememberReadings({ environment, time, rates, lags }: SampleFrame): void {
  const earlier = readingsOf(environment);
  current = earlier ?? { environment, time: 0, rates: new Map(), lags: new Map() };
  current.time = Date.parse(time);
  for (const { topic, rate } of rates) {
    if (rate === null) current.rates.delete(topic);
    else current.rates.set(topic, rate);
  }
  for (const sample of lags) {
    if (sample.lag === null) current.lags.delete(lagKey(sample.group, sample.topic));
    else current.lags.set(lagKey(sample.group, sample.topic), sample);
  }
  const value = current.rates.size > 0 ? [...current.rates.values()].reduce((sum, rate) => sum + rate) : null;
  totals.set(environment, extended(totalRates(environment), { time: current.time, value }, !earlier));
}
