import type { ReactNode } from "react";
import { words } from "../../ui/format";
import { Status, type Tone } from "../../ui/Status";
import type { ConnectorStatus } from "./connect";

const tones: Record<string, Tone> = { RUNNING: "good", FAILED: "bad", UNASSIGNED: "warn", RESTARTING: "info" };

/** The state of a connector or a task. */
export function State({ of }: { of: string }): ReactNode {
  return <Status tone={tones[of] ?? "quiet"}>{words(of)}</Status>;
}

/** Connect calls a connector running even when all its tasks have failed, which would mislead. */
export function summaryOf({ connector, tasks }: ConnectorStatus): string {
  const failed = tasks.filter((task) => task.state === "FAILED").length;
  if (connector.state !== "RUNNING" || failed === 0) return connector.state;
  return failed === 1 ? "TASK_FAILED" : "TASKS_FAILED";
}

export function Summary({ of }: { of: ConnectorStatus }): ReactNode {
  const summary = summaryOf(of);
  return summary === of.connector.state ? <State of={summary} /> : <Status tone="bad">{words(summary)}</Status>;
}
