import type { Int } from "../../api/json";
import type { Api } from "../../api/client";
import { rangesOf, type Row } from "../sql/query";
import { identifier, isComment, isOpenQuote, literal, pieces } from "../sql/text";

/** Which records are wanted. */
export interface Scope {
  topic: string;
  partition?: Int;
  /** SQL, each safe to join with AND. */
  conditions: string[];
  /** Records up to this moment, in Unix milliseconds. */
  time?: number;
  /** A search gives up after this many seconds. */
  patience?: number;
}

export type Positions = { partition: number; min: Int }[];

export const pageSize = 100;

export function containing(text: string): string {
  const found = (part: string) => `CONTAINS(LOWER(${part}), LOWER(${literal(text)}))`;
  return `(${["_key", "_value", "_headers"].map(found).join(" OR ")})`;
}

/** A typed condition, which cannot reach past its brackets. It may come from a link, and is run without being asked. */
export function confined(condition: string): string {
  const parts = pieces(condition.replace(/^\s*where\s/i, "")).map((piece) => (isComment(piece) ? " " : piece));
  let depth = 0;
  for (const part of parts) {
    if (part === ";") throw new Error("A condition cannot hold a semicolon outside quotes.");
    if (isOpenQuote(part)) throw new Error(`A closing ${part.charAt(0)} is missing.`);
    if (part === "(") depth++;
    if (part === ")" && --depth < 0) break;
  }
  if (depth !== 0) throw new Error("The brackets do not match.");
  return `(${parts.join("")})`;
}

const inPartition = ({ partition }: Scope) => (partition === undefined ? [] : [`_meta.partition = ${partition}`]);
const where = (conditions: string[]) => (conditions.length > 0 ? ` WHERE ${conditions.join(" AND ")}` : "");

export function select(scope: Scope, more: string[] = []): string {
  const columns = "_key, _value, _headers, _meta.__keysize, _meta.__valuesize";
  return `SET show.bad.records=true; SELECT ${columns} FROM ${identifier(scope.topic)}${where([...inPartition(scope), ...scope.conditions, ...more])}`;
}

/** In each partition, the first offset after a moment, or with none, the end. */
export async function positions(api: Api, scope: Scope, time: number | undefined, signal: AbortSignal): Promise<Positions> {
  const bound = time === undefined ? undefined : `_meta.timestamp > ${time}`;
  return (await rangesOf(api, scope.topic, inPartition(scope), bound, signal)).offsets ?? [];
}

const each = (at: Positions, test: string) =>
  at.map(({ partition, min }) => `_meta.partition = ${partition} AND _meta.offset ${test} ${min}`);

export function before(at: Positions): string {
  return `(${each(at, "<").join(" OR ") || "FALSE"})`;
}

/** A partition that is added later is read from its start. */
export function from(at: Positions): string {
  const added = `_meta.partition NOT IN (${at.map(({ partition }) => partition).join(", ") || -1}) AND _meta.offset >= 0`;
  return `(${[...each(at, ">="), added].join(" OR ")})`;
}

/**
 * The newest records, or those that follow `last` in that order. One partition goes by offset. Several go by time, and
 * there a bound on offsets would lose records, since timestamps may be out of order.
 */
export function page(scope: Scope, bounds: string[], last?: Row): string {
  const single = scope.partition !== undefined;
  const order = single ? "_meta.offset DESC" : "_meta.timestamp DESC, _meta.offset DESC, _meta.partition DESC";
  const older = last ? [single ? `_meta.offset < ${last.offset}` : olderThan(last)] : [];
  const limit = scope.patience ? `SET max.time='${scope.patience}s'; ` : "";
  return `${limit}${select(scope, [...bounds, ...older])} ORDER BY ${order} LIMIT ${pageSize + 1}`;
}

function olderThan({ timestamp, offset, partition }: Row): string {
  const tie = `_meta.offset < ${offset} OR _meta.offset = ${offset} AND _meta.partition < ${partition}`;
  return `(_meta.timestamp < ${timestamp} OR _meta.timestamp = ${timestamp} AND (${tie}))`;
}

/** Copies one record on the server, so nothing of it passes through the browser. With `bytes`, it is not even decoded. */
export function copy({ topic, partition, offset }: Row, target: string, bytes: boolean): string {
  const conditions = [`_meta.partition = ${partition}`, `_meta.offset = ${offset}`, ...(bytes ? ["_ktype = BYTES", "_vtype = BYTES"] : [])];
  const columns = target === topic ? `*, ${partition} AS _meta.partition` : "*";
  const formats = bytes ? "SET _ktype=BYTES; SET _vtype=BYTES; " : "";
  return `${formats}INSERT INTO ${identifier(target)} SELECT ${columns} FROM ${identifier(topic)}${where(conditions)}`;
}

export interface Draft {
  key: string | null;
  value: string | null;
  headers: Record<string, string>;
  partition?: Int;
}

export function insert(topic: string, { key, value, headers, partition }: Draft): string {
  const text = (given: string | null) => (given === null ? "NULL" : literal(given));
  const columns = [
    ["_key", text(key)],
    ["_value", text(value)],
    ...Object.entries(headers).map(([name, given]) => [`_headers.${identifier(name)}`, literal(given)]),
    ...(partition === undefined ? [] : [["_meta.partition", String(partition)]]),
  ];
  return `INSERT INTO ${identifier(topic)}(${columns.map(([name]) => name).join(", ")}) VALUES (${columns.map(([, given]) => given).join(", ")})`;
}
