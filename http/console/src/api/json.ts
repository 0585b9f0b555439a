/** A 64-bit integer. It is a bigint only if a double cannot hold it. */
export type Int = number | bigint;

/** A number kept as it was written. */
interface RawNumber {
  readonly rawJSON: string;
}

interface ExactJSON {
  parse(text: string, reviver?: (key: string, value: unknown, context: { source?: string }) => unknown): unknown;
  rawJSON(text: string): RawNumber;
  isRawJSON(value: unknown): value is RawNumber;
}

const json = JSON as unknown as ExactJSON;

/** Older browsers cannot read a number's digits, and would round it. */
export const browserIsExact = "rawJSON" in JSON;

/** Parses an answer of the API. Large integers become bigints. */
export function parse(text: string): unknown {
  // A reviver is many times slower, so the digits of a fraction, such as a rate, must not call for one.
  if (!/(?<![\d.])\d{16}/.test(text)) return json.parse(text);
  return json.parse(text, (_, value, { source = "" }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value,
  );
}

/** Parses users' JSON, such as a record. A number that would print differently, such as 1.50, keeps its text. */
export function parseContent(text: string): unknown {
  return json.parse(text, (_, value, { source = "" }) =>
    typeof value === "number" && String(value) !== source ? json.rawJSON(source) : value,
  );
}

export function stringify(value: unknown, indent?: number): string {
  return JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? json.rawJSON(String(item)) : item), indent);
}

/** Whether a parsed value is a JSON object. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !json.isRawJSON(value);
}

/** A string as it is, and anything else as JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : value === undefined ? "" : stringify(value);
}

/** Reads a typed whole number, with or without the separators that the console prints. */
export function parseInteger(text: string): Int | undefined {
  const digits = text.trim();
  if (!/^-?(\d+|\d{1,3}(,\d{3})+)$/.test(digits)) return undefined;
  const exact = BigInt(digits.replaceAll(",", ""));
  return Number.isSafeInteger(Number(exact)) ? Number(exact) : exact;
}
