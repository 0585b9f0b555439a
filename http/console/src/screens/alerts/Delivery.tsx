import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { unknown } from "../../ui/format";
import { Status } from "../../ui/Status";
import { Ago } from "../../ui/Time";
import type { Channel } from "./model";

/** How a channel's latest delivery went. Its times have a fixed width, so they compare as text. */
export function Delivery({ of }: { of: Channel["delivery"] }): ReactNode {
  if (!of) return unknown;
  const { lastError, lastRefusal, lastRefusedAt = "", lastDeliveredAt = "" } = of;
  if (lastError)
    return (
      <>
        <Status tone="bad">Failing</Status> {reasonOf(lastError)}
      </>
    );
  if (lastRefusedAt > lastDeliveredAt)
    return (
      <>
        <Status tone="warn">Refused</Status> <Ago at={lastRefusedAt} />: {lastRefusal}
      </>
    );
  if (lastDeliveredAt)
    return (
      <>
        <Status tone="good">Delivered</Status> <Ago at={lastDeliveredAt} />
      </>
    );
  return <span className="dimmed">Nothing delivered since Loupe started</span>;
}
