import type { Int } from "../../api/json";
import type { Got, Item } from "../../api/types";
import { count, duration, unknown } from "../../ui/format";
import type { Tone } from "../../ui/Status";

export type Group = Item<"/api/consumers">;
export type GroupDetail = Got<"/api/v1/consumers/{group}">;
export type Partition = NonNullable<GroupDetail["partitions"]>[number];

interface Meaning {
  label: string;
  tone: Tone;
  meaning: string;
  /** The worst is highest. */
  rank: number;
}

const unmeasured: Meaning = { rank: 1, label: "Unknown", tone: "quiet", meaning: "Loupe has not been able to measure it." };

export const statuses: Record<string, Meaning> = {
  stalled: { rank: 5, label: "Stalled", tone: "bad", meaning: "It has members, but commits nothing while records wait." },
  falling_behind: { rank: 4, label: "Falling behind", tone: "warn", meaning: "It reads more slowly than records arrive." },
  stopped: { rank: 3, label: "Stopped", tone: "warn", meaning: "It has no members, and nothing is reading for it." },
  rewound: { rank: 2, label: "Rewound", tone: "info", meaning: "Its commit went backwards, and has not regained its place." },
  ok: { rank: 0, label: "OK", tone: "good", meaning: "It has nothing to read, or is not losing ground. It may still be far behind." },
  unknown: unmeasured,
};

export function statusOf({ status }: { status: string }): Meaning {
  return statuses[status] ?? unmeasured;
}

export function stateOf({ state }: Group): string {
  return state === "NoActiveMembers" ? "Inactive" : state;
}

/** A total that leaves out some partitions is a lower bound. */
export function lagText({ totalLag, lagIsPartial }: { totalLag: Int | null; lagIsPartial: boolean }): string {
  return totalLag === null ? unknown : `${lagIsPartial ? "≥ " : ""}${count(totalLag)}`;
}

/** How long the oldest unread record has waited. */
export function waitText(lag: { lagSeconds: number | null; lagSecondsBasis?: string; lagIsPartial?: boolean }): string {
  const bound = lag.lagSecondsBasis === "at_least" || lag.lagIsPartial;
  return lag.lagSeconds === null ? unknown : `${bound ? "≥ " : ""}${duration(lag.lagSeconds)}`;
}

type Lag = Pick<Group, "lagSeconds" | "totalLag">;

/** Orders by the longest wait, and then by the most records. */
export function worstFirst(a: Lag, b: Lag): number {
  const [first, second] = [a.totalLag ?? -1, b.totalLag ?? -1];
  return (b.lagSeconds ?? -1) - (a.lagSeconds ?? -1) || (first > second ? -1 : first < second ? 1 : 0);
}
