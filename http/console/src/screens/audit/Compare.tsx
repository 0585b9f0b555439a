import { Button, Group, NativeSelect, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useGet } from "../../api/queries";
import { type Got, itemsOf } from "../../api/types";
import { href, useParam, usePlace } from "../../app/location";
import { Changes } from "../../ui/Changes";
import { plural, words } from "../../ui/format";
import { Empty, Loaded } from "../../ui/states";
import { Notice, Status } from "../../ui/Status";
import { Time } from "../../ui/Time";
import classes from "./audit.module.css";
import { who } from "./events";
import { MomentField, spanErrors } from "./fields";
import { kinds, labelOf } from "./kinds";
import { Sentence } from "./Sentence";

type Diff = Got<"/api/v1/journal/diff">;
const pageSize = 50;

function Difference({ of }: { of: NonNullable<Diff["changes"]>[number] }): ReactNode {
  const { steps, params } = usePlace();
  return (
    <article className={classes.change} aria-label={`${labelOf(of.kind)}: ${of.name}`}>
      <Group gap="xs">
        <Status tone={of.change === "added" ? "good" : of.change === "removed" ? "bad" : "info"}>{words(of.change)}</Status>
        <Text c="dimmed">{labelOf(of.kind)}</Text>
        <Text fw={600}>{of.name}</Text>
        <Text ml="auto">by {itemsOf(of.users).map(who).join(", ")}</Text>
      </Group>
      <Changes before={of.before} after={of.after} />
      {of.secretChanged && <Text>A secret was replaced, which neither side shows.</Text>}
      {of.earlierEvents ? <Text c="dimmed">After {plural(of.earlierEvents, "earlier event")}:</Text> : null}
      {itemsOf(of.events).map((cause) => (
        <Group key={cause.seq} gap="sm" wrap="nowrap" align="baseline">
          <a href={href(steps, { ...Object.fromEntries(params), seq: String(cause.seq) })} style={{ flex: "none" }}>
            <Time at={cause.time} />
          </a>
          <Sentence of={cause} />
        </Group>
      ))}
    </article>
  );
}

function Differences({ diff }: { diff: Diff }): ReactNode {
  const [shown, setShown] = useState(pageSize);
  const changes = itemsOf(diff.changes);
  const [unknown, hidden] = [diff.unknown, diff.hidden].map((names) => itemsOf(names).map(labelOf).join(", "));
  return (
    <>
      <Text>
        {plural(changes.length, "difference")} between event {String(diff.from.seq)} (<Time at={diff.from.time} />) and event{" "}
        {String(diff.to.seq)} (<Time at={diff.to.time} />
        ).
      </Text>
      {unknown && (
        <Notice tone="quiet">Not yet read at one of these moments, so compared from when they were first found: {unknown}.</Notice>
      )}
      {hidden && <Notice tone="quiet">Left out, since you may not see them: {hidden}.</Notice>}
      {changes.length === 0 && <Empty title="Nothing differs">A thing that was changed and changed back is only in the timeline.</Empty>}
      {changes.slice(0, shown).map((change) => (
        <Difference key={`${change.kind}/${change.name}`} of={change} />
      ))}
      {changes.length > shown && (
        <Group>
          <Button onClick={() => setShown(shown + pageSize)}>Show more</Button>
        </Group>
      )}
    </>
  );
}

/** What differs between two moments, and who made it so. */
export function Compare(): ReactNode {
  const [given, setFrom] = useParam("from");
  const [to, setTo] = useParam("to");
  const [kind, setKind] = useParam("kind");
  // The last day, or all of a journal that is younger.
  const older = useGet("/api/v1/journal", { query: { limit: 1, to: "1d" } }).data?.events;
  const from = given || (older ? (older.length > 0 ? "1d" : "1") : "");
  const query = useGet("/api/v1/journal/diff", { query: { from, to, kind: [kind] } }, { enabled: Boolean(from) });
  const errors = spanErrors(query.error);
  return (
    <>
      <Group gap="sm" align="flex-start" flex="none">
        <MomentField
          label="From"
          placeholder={from === "1" ? "The first event" : "A day ago"}
          value={given}
          error={errors?.from}
          onCommit={setFrom}
        />
        <MomentField label="To" placeholder="Now" value={to} error={errors?.to} onCommit={setTo} />
        <NativeSelect
          label="Kind"
          data={[{ value: "", label: "Any kind" }, ...kinds]}
          value={kind}
          onChange={(event) => setKind(event.target.value)}
        />
        <Text c="dimmed" mt={25}>
          Give a time (2026-03-01 09:00), a while ago (2h) or an event’s number.
        </Text>
      </Group>
      {!errors && <Loaded query={query}>{(diff) => <Differences diff={diff} />}</Loaded>}
    </>
  );
}
