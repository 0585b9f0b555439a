import { parse } from "../../api/json";

// Records stay JSON text and are only cut up, since parsing would reorder numeric names and rewrite numbers.

/** The members of a JSON object, each value as its JSON text; undefined for any other JSON. */
export function membersOf(json: string): Map<string, string> | undefined {
  if (!json.startsWith("{")) return undefined;
  const members = new Map<string, string>();
  let [depth, start, colon] = [0, 1, 0];
  for (const { 0: token, index } of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]/g)) {
    if (depth === 1 && token === ":") colon = index;
    if (depth === 1 && (token === "," || token === "}") && colon > start) {
      members.set(textOf(json.slice(start, colon).trim()), json.slice(colon + 1, index).trim());
      start = index + 1;
    }
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
  }
  return members;
}

/** A JSON string without its quotes, and any other JSON as it is. */
export function textOf(json: string): string {
  if (!json.startsWith('"')) return json;
  return json.includes("\\") ? (parse(json) as string) : json.slice(1, -1);
}

export function isNumber(json: string): boolean {
  return /^-?\d/.test(json);
}
