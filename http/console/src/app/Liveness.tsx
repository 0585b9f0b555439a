import { Button, Group, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../api/client";
import { type FeedState, feedState } from "../api/feed";
import { useGet } from "../api/queries";
import { refreshFor } from "../api/refresh";
import { useStore } from "../api/store";
import { Notice, Status, type Tone } from "../ui/Status";
import { href } from "./location";

const shown: Record<FeedState, [Tone, string]> = {
  connecting: ["quiet", "Connecting"],
  live: ["good", "Live"],
  disconnected: ["bad", "Disconnected"],
  forbidden: ["warn", "Not live"],
};

/** Whether the page follows the server. */
export function Liveness(): ReactNode {
  const [tone, label] = shown[useStore(feedState)];
  const readOnly = useGet("/api/config").data?.["loupe.readOnly"];
  return (
    <Group gap={4} px={6}>
      <span role="status" aria-label="Connection">
        <Status tone={tone}>{label}</Status>
      </span>
      {readOnly && <Status tone="quiet">Read-only</Status>}
    </Group>
  );
}

/** Says, above every screen, why its figures may not be current. */
export function Banners(): ReactNode {
  const state = useStore(feedState);
  const cluster = useGet("/api/v1/cluster").data;
  const cutOff = cluster?.condition === "unreachable" || cluster?.condition === "replaced";
  if (state !== "disconnected" && state !== "forbidden" && !cutOff) return null;
  return (
    <Stack gap="xs" px={20} pt="md">
      {state === "disconnected" && (
        <Notice tone="bad">The connection to Loupe is lost, so this page may be out of date. Reconnecting…</Notice>
      )}
      {state === "forbidden" && (
        <Notice tone="quiet" action={<Button onClick={() => refreshFor()}>Refresh</Button>}>
          This page does not update by itself, because following changes takes the permission ViewAuditLogs.
        </Notice>
      )}
      {cutOff && (
        <Notice tone="bad">
          {cluster.condition === "replaced" ? "Another cluster answers at this address." : "Kafka cannot be reached."} Figures are the last
          known. <a href={href(["services"])}>See the services</a>
          {cluster.condition === "unreachable" && <div>{reasonOf(cluster.problem)}</div>}
        </Notice>
      )}
    </Stack>
  );
}
