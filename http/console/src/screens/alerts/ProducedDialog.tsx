import { Group, NativeSelect, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { ConditionDialog, TopicInput } from "./ConditionDialog";
import type { ConditionOf, Produced } from "./conditions";
import { producedId } from "./model";
import { choiceRefusals, choicesOf } from "./RuleFields";

const comparisons = [
  { value: "less_than", label: "Fewer than" },
  { value: "more_than", label: "More than" },
];

export function ProducedDialog({ stored }: { stored?: ConditionOf<"produced"> }): ReactNode {
  const was = stored?.watches ?? { datasetName: "", threshold: { type: "less_than", messages: 1 }, duration: "1h" };
  const form = useForm(
    {
      topic: was.datasetName,
      type: was.threshold.type,
      records: String(was.threshold.messages),
      duration: was.duration,
      ...choicesOf(stored),
    },
    { ...choiceRefusals, records: /messages/, duration: /needs a duration/, topic: /topic/i },
  );
  const conditionIn = (values: typeof form.values): Produced => {
    const messages = integerIn(values, "records");
    if (messages === undefined) throw new FieldError("records", "This must be a whole number.");
    return { datasetName: values.topic, threshold: { type: values.type, messages }, duration: values.duration };
  };
  return (
    <ConditionDialog
      id={producedId}
      noun="data rule"
      stored={stored}
      form={form}
      conditionIn={conditionIn}
      spans={{ duration: form.values.duration }}
    >
      <TopicInput data-autofocus {...form.value("topic")} />
      <Group grow align="start">
        <NativeSelect label="Gets" data={comparisons} {...form.text("type")} />
        <TextInput label="Records" inputMode="numeric" {...form.text("records")} />
        <TextInput label="Within" {...form.text("duration")} />
      </Group>
      <Text c="dimmed">The rule is silent until it has watched the topic for that long.</Text>
    </ConditionDialog>
  );
}
