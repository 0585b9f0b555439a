import { useDebouncedCallback, useDocumentVisibility } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { feedState, useEvents } from "../../api/feed";
import { stringify } from "../../api/json";
import { useApi } from "../../api/queries";
import { useStore } from "../../api/store";
import { Reader, type Reading } from "./reader";
import { pageSize, type Scope } from "./statements";

export type Mode = "pages" | "live" | "paused" | "off";

/** Keeps a Reader at work on a scope. `again` starts it afresh. */
export function useRecords(scope: Scope, mode: Mode): Reading & { reader: Reader; again: () => void; written: () => void } {
  const api = useApi();
  const key = stringify([api.environment, scope, mode === "off"]);
  const [held, hold] = useState(() => ({ key, reader: new Reader(api, scope) }));
  if (held.key !== key) hold({ key, reader: new Reader(api, scope) });
  const { reader } = held;
  const reading = useStore(reader.state);

  // A hidden tab gives up its tail, since a browser allows only six connections to a server.
  const hidden = useDocumentVisibility() === "hidden";
  const work = mode === "live" && hidden ? "paused" : mode;
  useEffect(() => {
    if (work === "live") reader.tail();
    else if (work === "pages" || (work === "paused" && !document.hidden && !reader.begun)) reader.newest();
    return reader.stop;
  }, [reader, work]);

  // The feed knows when the server is back.
  useEffect(
    () =>
      feedState.subscribe(() => {
        if (work === "live" && feedState.get() === "live" && reader.state.get().outcome?.kind.match(/cut|error/)) reader.tail();
      }),
    [reader, work],
  );

  // A search may be costly, and older pages would be lost, so only the plain first page renews itself.
  const written = useDebouncedCallback(() => {
    const plain = scope.conditions.length === 0 && scope.time === undefined;
    if (mode === "pages" && plain && reader.state.get().rows.length <= pageSize) reader.newest();
  }, 300);
  useEvents(({ type, stream, environment }) => {
    const changes = /^(records\.(inserted|tombstoned)|topic\.records_deleted|formats\.\w+)$/.test(type);
    const here = stream.replace(/^\w+\//, "") === scope.topic && (api.environment === "" || environment === api.environment);
    if ((changes && here) || type.startsWith("datapolicy.")) written();
  });

  const again = () => (mode === "live" ? reader.tail() : mode === "off" ? undefined : reader.newest());
  return { ...reading, reader, again, written };
}
