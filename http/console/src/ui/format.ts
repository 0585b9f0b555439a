import type { Int } from "../api/json";

type Maybe<T> = T | null | undefined;

/** Stands for a value that is not known, which is never shown as zero. */
export const unknown = "–";

const numbers = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 2 });

/** Every digit of a count, or a rate to two places. */
export function count(value: Maybe<Int>): string {
  return value == null ? unknown : numbers.format(value);
}

export function plural(value: Int, noun: string, nouns = `${noun}s`): string {
  return `${count(value)} ${value === 1 ? noun : nouns}`;
}

export function bytes(value: Maybe<Int>): string {
  if (value == null) return unknown;
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(Number(value), 1)) / 10), units.length - 1);
  return `${count(Math.round((10 * Number(value)) / 1024 ** power) / 10)} ${units[power]}`;
}

/** The two largest units, as in "3 h 5 min". */
export function duration(seconds: Maybe<number>): string {
  if (seconds == null) return unknown;
  if (seconds < 60) return `${count(seconds < 10 ? Math.round(seconds * 10) / 10 : Math.floor(seconds))} s`;
  const two = (size: number, unit: string, smaller: number, smallerUnit: string) => {
    const rest = Math.floor((seconds % size) / smaller);
    return `${count(Math.floor(seconds / size))} ${unit}${rest > 0 ? ` ${rest} ${smallerUnit}` : ""}`;
  };
  return seconds < 3600 ? two(60, "min", 1, "s") : seconds < 86400 ? two(3600, "h", 60, "min") : two(86400, "d", 3600, "h");
}

/** Unix milliseconds or RFC 3339. */
export type Moment = Int | string;

export function dateOf(moment: Moment): Date {
  return new Date(typeof moment === "string" ? moment : Number(moment));
}

/** The browser's local time, as 2026-03-01 09:00:00. */
export function localTime(moment: Moment): string {
  const date = dateOf(moment);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return Number.isNaN(shifted.getTime()) ? String(moment) : shifted.toISOString().replace("T", " ").slice(0, -5);
}

/** Turns "UNDER_REPLICATED" into "Under replicated". */
export function words(name: string): string {
  const spaced = name.replaceAll("_", " ").toLowerCase();
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}
