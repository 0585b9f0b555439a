import { Checkbox, Group, NativeSelect, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { words } from "../../ui/format";
import { ConditionDialog, NameInput, TopicInput } from "./ConditionDialog";
import type { ConditionOf, Lag } from "./conditions";
import { lagId } from "./model";
import { choiceRefusals, choicesOf } from "./RuleFields";

const measures = [
  { value: "PerPartitionMode", label: "Records behind on a partition" },
  { value: "PerTopicMode", label: "Records behind in total" },
  { value: "seconds", label: "Seconds behind" },
  { value: "status", label: "The group’s status" },
];
const troubles = ["stalled", "stopped", "falling_behind", "rewound"];

interface Props {
  stored?: ConditionOf<"lag">;
  group?: string;
  /** Those that the group reads. */
  topics?: string[];
}

export function LagDialog({ stored, group = "", topics }: Props): ReactNode {
  const groups = useGet("/api/consumers");
  const was: Lag = stored?.watches ?? { group, topic: (topics?.length === 1 && topics[0]) || "*" };
  const form = useForm(
    {
      group: was.group,
      topic: was.topic,
      measure: was.status ? "status" : was.seconds ? "seconds" : (was.mode ?? "PerPartitionMode"),
      threshold: String(was.threshold ?? was.seconds ?? ""),
      statuses: was.status?.split(" or ").map((status) => status.replaceAll(" ", "_")) ?? [],
      ...choicesOf(stored),
    },
    {
      ...choiceRefusals,
      group: /needs a group|group's name/,
      topic: /needs a topic|topic's name|No topic can|ShowTopic/,
      threshold: /threshold|seconds/i,
    },
  );
  const conditionIn = (values: typeof form.values): Lag => {
    const { group, topic, measure, statuses } = values;
    if (measure === "status") {
      if (statuses.length === 0) throw new FieldError("statuses", "Choose at least one status.");
      return { group, topic, status: statuses.join(" or ") };
    }
    const threshold = integerIn(values, "threshold");
    if (threshold === undefined || threshold < 1) throw new FieldError("threshold", "This must be a whole number from 1.");
    return measure === "seconds" ? { group, topic, seconds: threshold } : { group, topic, threshold, mode: measure };
  };
  const byStatus = form.values.measure === "status";
  return (
    <ConditionDialog id={lagId} noun="lag rule" stored={stored} form={form} conditionIn={conditionIn}>
      <Group grow align="start">
        <NameInput
          data-autofocus={!group || undefined}
          label="Group"
          data={itemsOf(groups.data).map(({ id }) => id)}
          {...form.value("group")}
        />
        <TopicInput data={topics} {...form.value("topic")} />
      </Group>
      <Group grow align="start">
        <NativeSelect label="Measure" data={measures} {...form.text("measure")} />
        {!byStatus && <TextInput data-autofocus label="Threshold" inputMode="numeric" {...form.text("threshold")} />}
      </Group>
      {byStatus && (
        <Checkbox.Group label="Statuses" size="xs" {...form.value("statuses")}>
          <Group my={4}>
            {troubles.map((status) => (
              <Checkbox key={status} value={status} label={words(status)} />
            ))}
          </Group>
        </Checkbox.Group>
      )}
    </ConditionDialog>
  );
}
