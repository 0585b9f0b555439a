import type { Int } from "../../api/json";
import { count, duration, plural } from "../../ui/format";
import { lagId, producedId, type Setting } from "./model";
import { tidySpan } from "./spans";

// The API describes a condition only as an object.
export type Lag = { group: string; topic: string; threshold?: Int; mode?: string; seconds?: Int; status?: string };
export type Produced = { datasetName: string; threshold: { type: string; messages: Int }; duration: string };
export type Restart = { cluster: string; connector: string; attempts: Int; gracePeriod: string };

type Details = NonNullable<Setting["conditionDetails"]>[string];

/** A rule that a user added to a setting. */
export type Condition = Details & { setting: Setting } & (
    { kind: "lag"; watches: Lag } | { kind: "produced"; watches: Produced } | { kind: "restart"; watches: Restart }
  );

export type ConditionOf<K> = Extract<Condition, { kind: K }>;

export const kindNames = { lag: "Lag", produced: "Data produced", restart: "Auto-restart" };

/** A setting's conditions, oldest first. */
export function conditionsOf(setting: Setting): Condition[] {
  const kind = setting.id === lagId ? "lag" : setting.id === producedId ? "produced" : "restart";
  return Object.values(setting.conditionDetails ?? {})
    .map((details) => ({ ...details, setting, kind, watches: details.conditionDsl }) as Condition)
    .sort((a, b) => (a.createdAt ?? "").localeCompare(b.createdAt ?? ""));
}

/** What a condition watches. */
export function targetOf({ kind, watches }: Condition): string {
  if (kind === "lag") return `${watches.group} on ${watches.topic}`;
  return kind === "produced" ? watches.datasetName : `${watches.cluster}/${watches.connector}`;
}

/** When a condition fires. */
export function triggerOf({ kind, watches }: Condition): string {
  if (kind === "produced") {
    const { type, messages } = watches.threshold;
    return `${type === "less_than" ? "Fewer" : "More"} than ${plural(messages, "record")} in ${tidySpan(watches.duration)}`;
  }
  if (kind === "restart") {
    if (watches.attempts === 0) return "A task fails; no restart";
    return `A task fails; ${plural(watches.attempts, "attempt")}, ${tidySpan(watches.gracePeriod)} apart`;
  }
  if (watches.status) return `The group is ${watches.status.replaceAll("_", " ")}`;
  if (watches.seconds) return `${watches.seconds < 3600 ? duration(Number(watches.seconds)) : `${count(watches.seconds)} s`} behind`;
  return `${plural(watches.threshold ?? 0, "record")} behind ${watches.mode === "PerTopicMode" ? "in total" : "on a partition"}`;
}
