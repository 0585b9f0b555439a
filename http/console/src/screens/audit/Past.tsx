import { Group, NativeSelect, Text } from "@mantine/core";
import { EyeOff, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, reasonOf } from "../../api/client";
import type { Int } from "../../api/json";
import { useLoad } from "../../api/queries";
import { href, setParams, useParam } from "../../app/location";
import { Empty, Loaded } from "../../ui/states";
import { Notice } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { kinds, labelOf } from "./kinds";
import { Things } from "./Things";
import { TimeSlider } from "./TimeSlider";

interface State extends Record<string, unknown> {
  seq: Int;
  time: string;
  unknown: string[];
  hidden: string[];
  unread?: Record<string, string[]>;
}

/** The cluster as it was at a moment, a kind at a time. */
export function Past(): ReactNode {
  const [at] = useParam("at");
  const [wanted] = useParam("kind", "topics");
  const query = useLoad(
    "/api/v1/journal/state",
    { at, wanted },
    async (api, signal) => ({
      kind: wanted,
      state: (await api.get("/api/v1/journal/state", { query: { at, kind: [wanted] }, signal })) as State,
    }),
    { keepPrevious: true },
  );
  const refused = query.error instanceof ApiError && [400, 404, 422].includes(query.error.status);
  const choice = (
    <NativeSelect
      aria-label="Kind"
      data={kinds}
      value={wanted}
      onChange={(event) => setParams({ kind: event.target.value, thing: undefined, sort: undefined })}
    />
  );
  return (
    <>
      <TimeSlider shown={query.data?.state} error={refused ? reasonOf(query.error) : undefined} />
      {!refused && (
        <Loaded query={query}>
          {({ kind, state }) => (
            <>
              <Text aria-busy={query.isPlaceholderData}>
                As it was after event {String(state.seq)}, at <Time at={state.time} />.{" "}
                {at !== "" && <a href={href(["audit", "compare"], { from: String(state.seq) })}>See what changed since</a>}
              </Text>
              {state.unread?.[kind] && <Notice tone="warn">Loupe could not read these: {state.unread[kind].join(", ")}.</Notice>}
              {state.hidden.includes(kind) || state.unknown.includes(kind) ? (
                <>
                  <Group>{choice}</Group>
                  {state.hidden.includes(kind) ? (
                    <Empty title={`${labelOf(kind)}: hidden`} icon={Lock}>
                      You may not see these.
                    </Empty>
                  ) : (
                    <Empty title={`${labelOf(kind)}: not known`} icon={EyeOff}>
                      Loupe had not read these by then, so it cannot say whether there were any.
                    </Empty>
                  )}
                </>
              ) : (
                <Things kind={kind} value={state[kind]}>
                  {choice}
                </Things>
              )}
            </>
          )}
        </Loaded>
      )}
    </>
  );
}
