import type { Int } from "../../api/json";
import type { Body, Got } from "../../api/types";
import { FieldError, integerIn } from "../../ui/form";

export type Policy = Got<"/api/v1/kafka/topic/policy">;

/** Each unit's size, smallest first. */
export const units = {
  time: { ms: 1n, seconds: 1000n, minutes: 60_000n, hours: 3_600_000n, days: 86_400_000n } as Record<string, bigint>,
  size: { bytes: 1n, KiB: 1n << 10n, MiB: 1n << 20n, GiB: 1n << 30n, TiB: 1n << 40n } as Record<string, bigint>,
};

export const presets = [
  { label: "Any name", pattern: "", description: "" },
  {
    label: "Lower case with hyphens",
    pattern: "[a-z0-9]+(-[a-z0-9]+)*",
    description: "Lower-case words joined by hyphens, such as order-events",
  },
  {
    label: "Lower case with underscores",
    pattern: "[a-z0-9]+(_[a-z0-9]+)*",
    description: "Lower-case words joined by underscores, such as order_events",
  },
  {
    label: "Team and subject",
    pattern: "[a-z0-9-]+(\\.[a-z0-9-]+)+",
    description: "A team, a dot and a subject in lower case, such as payments.refunds",
  },
  { label: "Letters and digits", pattern: "[a-zA-Z0-9]+", description: "Only letters and digits, such as OrderEvents" },
];

export type Bound = `${"partitions" | "replication"}${"Min" | "Max"}`;
export type Amount = `${keyof typeof units}${"Default" | "Max"}`;
export type Settings = Record<Bound | Amount | `${Amount}Unit` | "pattern" | "description", string>;

export const refusals: Partial<Record<keyof Settings, RegExp>> = {
  partitionsMin: /partitions\.min is/,
  partitionsMax: /partitions\.max/,
  replicationMin: /replication\.min is/,
  replicationMax: /replication\.max/,
  timeDefault: /time\.default/,
  timeMax: /time\.max/,
  sizeDefault: /size\.default/,
  sizeMax: /size\.max/,
  pattern: /naming\.pattern/,
};

/** An amount in the largest unit that holds it exactly. A blank maximum stands for no limit. */
function amount<F extends Amount>(field: F, value: Int | undefined): Record<F | `${F}Unit`, string> {
  const [sizes, usual] = field.startsWith("time") ? [units.time, "days"] : [units.size, "GiB"];
  const exact = BigInt(value ?? 0);
  const [unit, size] = (exact > 0 ? Object.entries(sizes).findLast(([, one]) => exact % one === 0n) : undefined) ?? [usual, 1n];
  const blank = exact === 0n || (exact < 0 && field.endsWith("Max"));
  return { [field]: blank ? "" : String(exact / size), [`${field}Unit`]: unit } as Record<F | `${F}Unit`, string>;
}

export function settingsOf({ config: { partitions, replication, retention }, naming }: Policy): Settings {
  return {
    partitionsMin: String(partitions.min),
    partitionsMax: String(partitions.max ?? ""),
    replicationMin: String(replication.min),
    replicationMax: String(replication.max ?? ""),
    ...amount("timeDefault", retention.time.default),
    ...amount("timeMax", retention.time.max),
    ...amount("sizeDefault", retention.size.default),
    ...amount("sizeMax", retention.size.max),
    pattern: naming?.pattern ?? "",
    description: naming?.description ?? "",
  };
}

export function policyOf(values: Settings): Body<"put", "/api/v1/kafka/topic/policy"> {
  const bounds = (of: "partitions" | "replication") => ({ min: integerIn(values, `${of}Min`), max: integerIn(values, `${of}Max`) });
  const scaled = (field: Amount, sizes: Record<string, bigint>) => {
    const typed = integerIn(values, field);
    if (typed === undefined || typed < 0) return typed;
    const exact = BigInt(typed) * (sizes[values[`${field}Unit`]] ?? 1n);
    if (exact >= 1n << 63n) throw new FieldError(field, "This is more than Kafka can hold.");
    return exact;
  };
  const retention = (of: keyof typeof units) => ({ default: scaled(`${of}Default`, units[of]), max: scaled(`${of}Max`, units[of]) ?? -1 });
  return {
    config: {
      partitions: bounds("partitions"),
      replication: bounds("replication"),
      retention: { time: retention("time"), size: retention("size") },
    },
    naming: { pattern: values.pattern, description: values.description },
  };
}
