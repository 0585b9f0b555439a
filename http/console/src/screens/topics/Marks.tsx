import type { ReactNode } from "react";
import { plural } from "../../ui/format";
import { Status } from "../../ui/Status";
import { type Topic, type TopicSummary } from "./types";

/** What is wrong with a topic, then what is special about it. */
export function Marks({ topic, underReplicated }: { topic: Topic | TopicSummary; underReplicated: number }): ReactNode {
  return (
    <>
      {topic.unavailablePartitions > 0 && <Status tone="bad">{plural(topic.unavailablePartitions, "partition")} unavailable</Status>}{" "}
      {underReplicated > 0 && <Status tone="warn">{underReplicated} under-replicated</Status>}{" "}
      {topic.stale && (
        <Status tone="warn" title={topic.problem}>
          Stale
        </Status>
      )}{" "}
      {topic.isProtected && <Status tone="quiet">{topic.isInternal ? "Internal" : "Protected"}</Status>}{" "}
      {topic.isCompacted && <Status tone="quiet">Compacted</Status>}
    </>
  );
}
