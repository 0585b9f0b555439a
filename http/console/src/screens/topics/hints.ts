import { ApiError } from "../../api/client";
import { type Int, parseInteger } from "../../api/json";
import { bytes, count, duration } from "../../ui/format";
import type { Policy } from "./types";

/** A config's number in units that people read, as "7 d" for 604800000 ms. Empty if that adds nothing. */
export function gloss(name: string, text: string): string {
  const value = parseInteger(text);
  if (value === undefined) return "";
  if (value < 0) return /^retention\.(ms|bytes)$/.test(name) ? "unlimited" : "";
  if (typeof value === "bigint" || value < 1000) return "";
  return name.endsWith(".ms") ? duration(value / 1000) : name.endsWith(".bytes") ? bytes(value) : "";
}

function spell(name: string, value: Int | string): string {
  const readable = gloss(name, String(value));
  return readable ? `${value} (${readable})` : String(value);
}

export function boundsHint(bounds: { min: Int; max?: Int } | undefined): string | undefined {
  if (!bounds) return undefined;
  if (!bounds.max) return `At least ${count(bounds.min)}.`;
  return bounds.min === bounds.max ? `Must be ${count(bounds.min)}.` : `From ${count(bounds.min)} to ${count(bounds.max)}.`;
}

export function retentionHint(name: string, rule: { max: Int } | undefined): string | undefined {
  return rule && (rule.max < 0 ? "Use -1 for no limit." : `At most ${spell(name, rule.max)}.`);
}

export function defaultHint(name: string, value: string | undefined): string {
  return value === undefined ? "Default" : `Default: ${spell(name, value)}`;
}

export function namingHint(naming: Policy["naming"] | undefined): string {
  if (!naming?.pattern) return naming?.description || "Letters, digits, dots, underscores and hyphens.";
  return `Must match ${naming.pattern}${naming.description && ` (${naming.description})`}`;
}

/** The policy names every broken rule in one sentence. This throws them one by one, so that each finds its field. */
export function throwByRule(error: unknown): never {
  const rules = error instanceof ApiError && /would break the topic policy: (.*)/s.exec(error.message)?.[1];
  if (!rules) throw error;
  throw new AggregateError(rules.split(/; (?=(?:partitions|replication|retention\.\w+) is )/).map((rule) => new Error(rule)));
}
