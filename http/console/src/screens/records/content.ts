import { membersOf } from "../sql/content";
import type { Row } from "../sql/query";

/** A key or a value. */
export interface Side {
  json: string;
  size: number;
  /** It was not decoded, and `json` holds its bytes in base64. */
  isBytes: boolean;
}

export interface Content {
  key: Side;
  value: Side;
  /** JSON text of an object. */
  headers: string;
}

/** No frame marks a record that was not decoded. But only then is it base64 of exactly as many bytes as are stored. */
function sideOf(json = "null", stored = "0"): Side {
  const size = Number(stored);
  const padding = /^"[A-Za-z0-9+/]+(={0,2})"$/.exec(json)?.[1];
  return { json, size, isBytes: padding !== undefined && ((json.length - 2) * 3) / 4 - padding.length === size };
}

const known = new WeakMap<Row, Content>();

/** Cuts up a row of `select`, when it is first shown. */
export function contentOf(row: Row): Content {
  let content = known.get(row);
  if (!content) {
    const members = membersOf(row.value);
    content = {
      key: sideOf(members?.get("_key"), members?.get("__keysize")),
      value: sideOf(members?.get("_value"), members?.get("__valuesize")),
      headers: members?.get("_headers") ?? "{}",
    };
    known.set(row, content);
  }
  return content;
}

export function placeOf({ partition, offset }: Row): string {
  return `${partition}:${offset}`;
}
