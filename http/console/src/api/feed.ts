import { useEffect, useEffectEvent } from "react";
import { ApiError, type Api } from "./client";
import { type Int, parse } from "./json";
import { forgetReadings, rememberReadings } from "./readings";
import { refreshFor } from "./refresh";
import { Store } from "./store";
import type { JournalEvent } from "./types";

/** What one sweep changed. The first frame has every value. */
export interface SampleFrame {
  environment: string;
  time: string;
  rates: { topic: string; rate: number | null }[];
  lags: { group: string; topic: string; lag: Int | null; lagSeconds: number | null }[];
}

/** `forbidden` is a user who may not follow the journal. */
export type FeedState = "connecting" | "live" | "disconnected" | "forbidden";

export const feedState = new Store<FeedState>("connecting");
const lastEvent = new Store<JournalEvent | undefined>(undefined);
const lastFrame = new Store<SampleFrame | undefined>(undefined);

const silenceLimit = 25_000; // the server sends a heartbeat every 10 s
const settleTime = 1500; // an event can arrive a moment before the lists show its effect

const unsettled = new Set<string>();

function hear(event: JournalEvent): void {
  const kind = event.type.split(".")[0] ?? "";
  lastEvent.set(event);
  refreshFor([kind, "any"], event.environment);
  if (unsettled.has(kind)) return;
  unsettled.add(kind);
  setTimeout(() => {
    unsettled.delete(kind);
    refreshFor([kind]);
  }, settleTime);
}

function hearSweep(frame: SampleFrame): void {
  rememberReadings(frame);
  lastFrame.set(frame);
  refreshFor(frame.rates.length + frame.lags.length > 0 ? ["swept", "moved"] : ["swept"], frame.environment);
}

async function listen(api: Api, closed: AbortSignal): Promise<void> {
  const silence = new AbortController();
  let watchdog = setTimeout(() => silence.abort(), silenceLimit);
  try {
    await api.stream(
      "get",
      "/api/v1/events",
      { query: { samples: true }, signal: AbortSignal.any([closed, silence.signal]) },
      {
        onOpen() {
          forgetReadings();
          feedState.set("live");
          refreshFor(); // whatever happened before this moment is in the answers, so no cursor is needed
        },
        onBytes() {
          clearTimeout(watchdog);
          watchdog = setTimeout(() => silence.abort(), silenceLimit);
        },
        onEvent: ({ event, data }) => (event === "samples" ? hearSweep(parse(data) as SampleFrame) : hear(parse(data) as JournalEvent)),
      },
    );
  } finally {
    clearTimeout(watchdog);
  }
}

/** Follows the journal until closed, and reconnects when the connection ends. */
async function follow(api: Api, closed: AbortSignal): Promise<void> {
  feedState.set("connecting");
  for (let delay = 250; !closed.aborted; delay = Math.min(delay * 2, 4000)) {
    const failure: unknown = await listen(api, closed).catch((error: unknown) => error);
    if (closed.aborted) return;
    if (failure instanceof ApiError && failure.status === 403) {
      feedState.set("forbidden");
      refreshFor(); // the right may have just been lost, and others with it
      return;
    }
    const wasLive = feedState.get() === "live";
    if (wasLive) delay = 250;
    feedState.set(wasLive ? "connecting" : "disconnected"); // one quick try passes unnoticed
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}

/** Keeps the one connection. A hidden tab gives it up, since a browser allows only six to a server. */
export function useFeed(api: Api, enabled: boolean, allowed: boolean): void {
  useEffect(() => {
    if (!enabled) return;
    if (!allowed) return feedState.set("forbidden");
    let connection = new AbortController();
    const restart = () => {
      connection.abort();
      connection = new AbortController();
      if (!document.hidden) void follow(api, connection.signal);
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      document.removeEventListener("visibilitychange", restart);
      connection.abort();
    };
  }, [api, enabled, allowed]);
}

function useEach<T>(store: Store<T | undefined>, listener: (item: T) => void): void {
  const notify = useEffectEvent(() => {
    const item = store.get();
    if (item) listener(item);
  });
  useEffect(() => store.subscribe(() => notify()), [store]);
}

/** Calls the listener with each new event. */
export function useEvents(listener: (event: JournalEvent) => void): void {
  useEach(lastEvent, listener);
}

/** Calls the listener after each sweep. */
export function useSweeps(listener: (frame: SampleFrame) => void): void {
  useEach(lastFrame, listener);
}
