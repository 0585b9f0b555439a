import { Button, Drawer, Group, Stack, Text } from "@mantine/core";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { asText, parseInteger, stringify } from "../../api/json";
import { useGet } from "../../api/queries";
import { links } from "../../app/links";
import { href, useParam } from "../../app/location";
import { Changes } from "../../ui/Changes";
import { Code } from "../../ui/Code";
import { Facts, Section } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Time } from "../../ui/Time";
import { fieldOf, type Told } from "./events";
import { Sentence } from "./Sentence";
import { UndoButton } from "./Undo";

function Body({ event }: { event: Told }): ReactNode {
  const [before, after, intended, reverts] = ["before", "after", "intended", "reverts"].map((name) => fieldOf(event.data, name));
  const undone = parseInteger(asText(reverts));
  const facts: [string, ReactNode][] = [
    ["Time", <Time key="time" at={event.time} />],
    ["Type", event.type],
    ["About", event.stream],
    ["Environment", event.environment || "All"],
  ];
  if (undone) facts.push(["Undoes", <a key="undoes" href={links.event(undone)}>{`Event ${undone}`}</a>]);
  return (
    <Stack gap="md">
      <Text size="lg" style={{ overflowWrap: "anywhere" }}>
        <Sentence of={event} />
      </Text>
      <Facts of={facts} />
      <Group gap="xs">
        <UndoButton event={event} />
        <Button component="a" href={href(["audit", "past"], { at: String(event.seq) })}>
          The cluster after this
        </Button>
        <Button component="a" href={href(["audit", "compare"], { from: String(event.seq) })}>
          What changed since
        </Button>
      </Group>
      {(before ?? after ?? intended) != null && (
        <Section title={intended == null ? "Before and after" : "What was asked for"}>
          <Changes before={before} after={after ?? intended} />
        </Section>
      )}
      <Section title="Raw event">
        <Code label="Raw event">{stringify({ ...event, sentence: undefined, reversible: undefined }, 2)}</Code>
      </Section>
    </Stack>
  );
}

const missing = (
  <Empty title="No such event" icon={SearchX}>
    It does not exist, belongs to another environment, or is one that you may not see.
  </Empty>
);

function Found({ seq }: { seq: bigint }): ReactNode {
  const query = useGet("/api/v1/journal/timeline", { query: { after: seq - 1n, before: seq + 1n } });
  return <Loaded query={query}>{({ events }) => (events?.[0] ? <Body event={events[0]} /> : missing)}</Loaded>;
}

/** The event that the address names in `seq`, if any. */
export function EventDetail(): ReactNode {
  const [text, setText] = useParam("seq");
  const seq = parseInteger(text);
  if (text === "") return null;
  return (
    <Drawer opened size={720} title={`Event ${text}`} styles={{ title: { fontSize: 15, fontWeight: 600 } }} onClose={() => setText("")}>
      {seq !== undefined && seq > 0 ? <Found seq={BigInt(seq)} /> : missing}
    </Drawer>
  );
}
