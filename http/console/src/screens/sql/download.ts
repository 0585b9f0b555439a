import { stringify } from "../../api/json";
import { isNumber, textOf } from "./content";
import type { Row } from "./query";
import type { Result } from "./useRun";

/** A spreadsheet runs text that begins like a formula, even in quotes. An apostrophe keeps it text. */
function csvText(text: string): string {
  return `"${(/^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

function csvCell(json = "null"): string {
  return json === "null" ? "" : isNumber(json) || json === "true" || json === "false" ? json : csvText(textOf(json));
}

const metadataNames = ["_partition", "_offset", "_ts", "_key"];

function metadataOf({ partition, offset, timestamp, key }: Row): string[] {
  return (partition < 0 ? [null, null, null, key] : [partition, offset, timestamp, key]).map((part) => stringify(part));
}

export function csvOf(rows: readonly Result[], names: readonly string[], metadata: boolean): string {
  const heading = [...(metadata ? metadataNames : []), ...names].map(csvText);
  const lines = rows.map((row) => [...(metadata ? metadataOf(row) : []), ...names.map((name) => row.cells.get(name))].map(csvCell));
  // Without the mark, Excel does not read UTF-8.
  return `\ufeff${[heading, ...lines].map((cells) => `${cells.join(",")}\r\n`).join("")}`;
}

/** A row with its place and key. Its value is the server's own text, so numbers stay as they are. */
function recordJSON(row: Row): string {
  const [partition, offset, timestamp, key] = metadataOf(row);
  return `{"partition":${partition},"offset":${offset},"timestamp":${timestamp},"key":${key},"value":${row.value}}`;
}

export function jsonOf(rows: readonly Row[], metadata: boolean): string {
  return `[\n${rows.map((row) => (metadata ? recordJSON(row) : row.value)).join(",\n")}\n]\n`;
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: name.endsWith(".csv") ? "text/csv" : "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
