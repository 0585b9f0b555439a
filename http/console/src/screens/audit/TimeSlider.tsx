import { Button, Group, NativeSelect, Text } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import type { Int } from "../../api/json";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useParam } from "../../app/location";
import { localTime } from "../../ui/format";
import { Time } from "../../ui/Time";
import classes from "./audit.module.css";
import { MomentField } from "./fields";

const steps = 200;
const spans = [
  { value: "", label: "The whole journal" },
  { value: "168", label: "Its last week" },
  { value: "24", label: "Its last day" },
  { value: "1", label: "Its last hour" },
];

interface Props {
  /** The last event that counts in what is shown. */
  shown?: { seq: Int; time: string };
  error?: string;
}

/** Chooses the address's `at`. Its right end is the present, and its marks are the latest changes. */
export function TimeSlider({ shown, error }: Props): ReactNode {
  const [at, setAt] = useParam("at");
  const [hours, setHours] = useParam("span");
  const [dragged, setDragged] = useState<number>();
  const first = useGet("/api/v1/journal", { query: { limit: 1 } }).data?.events?.[0];
  const last = useGet("/api/v1/journal/timeline", { query: { limit: 1 } }).data?.events?.[0];
  const changes = itemsOf(useGet("/api/v1/journal/timeline", { query: { changes: true, limit: 200 } }).data?.events);
  const end = last ? Date.parse(last.time) : 0;
  const start = Math.max(first ? Date.parse(first.time) : end, Number(hours) > 0 ? end - Number(hours) * 3_600_000 : 0);
  const timeAt = (step: number) => new Date(start + ((end - start) * step) / steps).toISOString();
  const share = (time: string) => (Date.parse(time) - start) / Math.max(end - start, 1);
  const moment = /^\d{4}-.*T/.test(at) && !Number.isNaN(Date.parse(at)) ? at : shown?.time;
  const step = dragged ?? (at === "" || !moment ? steps : Math.min(Math.max(Math.round(share(moment) * steps), 0), steps));
  // Each stop costs a replay, so the thumb moves at once and the address when it rests.
  const settle = useDebouncedCallback((to: number) => {
    setAt(to === steps ? "" : timeAt(to));
    setDragged(undefined);
  }, 120);
  const past = changes.find(({ seq }) => shown && seq <= shown.seq && seq > 1);
  const next = changes.findLast(({ seq }) => shown && seq > shown.seq);
  return (
    <>
      <Group gap="xs" align="flex-start" flex="none">
        <MomentField label="Exact time or event" placeholder="Now" value={at} error={error} onCommit={setAt} />
        <NativeSelect label="The slider covers" data={spans} value={hours} onChange={(event) => setHours(event.target.value)} />
        <Group gap="xs" ml="auto" style={{ alignSelf: "flex-end" }}>
          <Button disabled={!past} onClick={() => past && setAt(String(BigInt(past.seq) - 1n))}>
            Back one change
          </Button>
          <Button disabled={!next} onClick={() => next && setAt(String(next.seq))}>
            Forward one change
          </Button>
          <Button disabled={at === ""} onClick={() => setAt("")}>
            Now
          </Button>
        </Group>
      </Group>
      <div className={classes.slider}>
        <div className={classes.marks} aria-hidden>
          {changes.map(
            ({ seq, time, sentence }) =>
              share(time) >= 0 && <span key={seq} title={sentence} style={{ left: `${100 * Math.min(share(time), 1)}%` }} />,
          )}
        </div>
        <input
          type="range"
          aria-label="Moment"
          aria-valuetext={step === steps ? "Now" : localTime(timeAt(step))}
          max={steps}
          value={step}
          disabled={!first || !last}
          onChange={({ target }) => {
            setDragged(target.valueAsNumber);
            settle(target.valueAsNumber);
          }}
        />
        <Group justify="space-between" c="dimmed">
          <Time at={first && last && start} />
          {dragged !== undefined && <Time at={timeAt(dragged)} />}
          <Text>Now</Text>
        </Group>
      </div>
    </>
  );
}
