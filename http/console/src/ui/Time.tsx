import type { ReactNode } from "react";
import { Store, useStore } from "../api/store";
import { dateOf, duration, localTime, type Moment, unknown } from "./format";

const clock = new Store(Date.now());
setInterval(() => clock.set(Date.now()), 1000);

interface Props {
  at: Moment | null | undefined;
}

/** A moment in local time, with UTC on hover. */
export function Time({ at, children }: Props & { children?: string }): ReactNode {
  if (at == null) return unknown;
  const utc = dateOf(at).toJSON() as string | null;
  return (
    <time dateTime={utc ?? undefined} title={utc ?? undefined}>
      {children ?? localTime(at)}
    </time>
  );
}

/** How long ago a moment was, or how long until it is. */
export function Ago({ at }: Props): ReactNode {
  const now = useStore(clock);
  if (at == null) return unknown;
  const seconds = Math.round((now - dateOf(at).getTime()) / 1000);
  const span = duration(Math.abs(seconds) < 60 ? Math.abs(seconds) : Math.abs(seconds) - (Math.abs(seconds) % 60));
  return <Time at={at}>{Math.abs(seconds) < 5 ? "just now" : seconds > 0 ? `${span} ago` : `in ${span}`}</Time>;
}
