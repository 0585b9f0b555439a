import { Progress as Bar, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { count, plural } from "../../ui/format";
import { Notice } from "../../ui/Status";
import { isWhole, type Outcome, type Progress } from "./query";

const reasons: Record<string, string> = {
  row_cap: "The query reached the server's cap on rows. A LIMIT can ask for more.",
  byte_cap: "The query reached its cap on bytes.",
  timeout: "The query ran out of time.",
  idle: "The query ended because no record came for too long.",
  cancelled: "The query was stopped on the server.",
  full: "The query was stopped, because the console holds no more. For a larger result, use loupe query.",
  stopped: "You stopped the query.",
  cut: "The connection was cut before the query ended.",
};

/** Says why a result is not all that was asked for, if it is not. */
export function Ending({
  outcome,
  action,
  children,
}: {
  outcome: Outcome | undefined;
  action?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  if (!outcome) return null;
  if (outcome.kind === "error") {
    return (
      <Notice tone="bad" action={action}>
        {reasonOf(outcome.error).replace(/\.?$/, ".")} {children}
      </Notice>
    );
  }
  const reason = outcome.kind === "end" ? outcome.reason : outcome.kind;
  return (
    <>
      {!isWhole(outcome) && (
        <Notice tone={reason === "cut" ? "bad" : "warn"} action={action}>
          <b>Incomplete.</b> {reasons[reason] ?? `The query ended early (${reason}).`} {children}
        </Notice>
      )}
      {outcome.kind === "end" && outcome.withheldOffsets > 0 && (
        <Notice tone="warn">Left out: {plural(outcome.withheldOffsets, "offset")} behind an open transaction.</Notice>
      )}
    </>
  );
}

/** How far a running query has read. */
export function Scanning({ progress }: { progress: Progress | undefined }): ReactNode {
  if (!progress) return null;
  const { scannedRecords, coveredOffsets, totalOffsets } = progress;
  return (
    <Group gap="xs" wrap="nowrap">
      {totalOffsets > 0 && <Bar w={120} size="sm" aria-label="Progress" value={(100 * Number(coveredOffsets)) / Number(totalOffsets)} />}
      <Text c="dimmed">{count(scannedRecords)} scanned</Text>
    </Group>
  );
}
