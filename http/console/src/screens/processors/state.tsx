import type { ReactNode } from "react";
import type { Got } from "../../api/types";
import { words } from "../../ui/format";
import { Status, type Tone } from "../../ui/Status";

export type Processor = Got<"/api/v1/streams/{id}">;

const tones: Record<string, Tone> = { RUNNING: "good", FAILED: "bad", PENDING: "warn", STARTING: "warn", RESTORING: "info" };

/** The state of a processor or of a runner. */
export function State({ of }: { of: string }): ReactNode {
  return <Status tone={tones[of] ?? "quiet"}>{words(of)}</Status>;
}

export function runnersOf({ state }: Processor) {
  return Object.values(state.runnerStatus ?? {});
}

/** Workers that others start come on top of the runners that were asked for. */
export function runnersText(processor: Processor): string {
  const running = runnersOf(processor).filter(({ status }) => status === "RUNNING").length;
  return running > processor.runners || processor.runners === 0 ? String(running) : `${running} of ${processor.runners}`;
}
