import { Checkbox, Group, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { parse } from "../../api/json";
import { useApi } from "../../api/queries";
import { CodeInput } from "../../ui/CodeInput";
import { FormDialog } from "../../ui/dialogs";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { type Pair, Pairs, recordIn } from "../../ui/Pairs";
import { collect } from "../sql/query";
import { insert } from "./statements";

/** On a topic of JSON, the server would take any other text for a string, and so write a typing mistake in quotes. */
function checkJSON(value: string): void {
  if (!/^\s*[{[]/.test(value)) throw new FieldError("value", "This topic holds JSON, so give an object or an array.");
  try {
    parse(value);
  } catch (error) {
    throw new FieldError("value", `This topic holds JSON, and this is not valid. ${reasonOf(error)}`);
  }
}

export function Produce({ topic, format, onWritten }: { topic: string; format: string; onWritten: () => void }): ReactNode {
  const api = useApi();
  const form = useForm(
    { key: "", value: "", tombstone: false, headers: [] as Pair[], partition: "" },
    { value: /: the value\b/, key: /: the key\b|(needs|without) a key/, partition: /the partition must/ },
  );
  const send = async (values: typeof form.values) => {
    const { key, value, tombstone } = values;
    if (tombstone && key === "") throw new FieldError("key", "A tombstone needs a key.");
    if (!tombstone && key === "" && value === "") throw new FieldError("value", "Give a value or a key.");
    if (!tombstone && format.startsWith("JSON")) checkJSON(value);
    const draft = { key: key || null, value: tombstone ? null : value, headers: recordIn(values, "headers") };
    await collect(api, insert(topic, { ...draft, partition: integerIn(values, "partition") }));
    onWritten();
    return `Wrote a record to ${topic}.`;
  };
  return (
    <FormDialog title={`Produce to ${topic}`} verb="Produce" wide form={form} onSubmit={send}>
      <Group align="flex-start" gap="xs">
        <TextInput data-autofocus flex={1} label="Key" placeholder="None" autoComplete="off" {...form.text("key")} />
        <TextInput w={180} label="Partition" placeholder="Chosen by the key" inputMode="numeric" {...form.text("partition")} />
      </Group>
      <CodeInput
        label="Value"
        description="Written as it is typed. If the topic has a schema or a declared format, give JSON, and it is encoded in that."
        rows={9}
        disabled={form.values.tombstone}
        {...form.text("value")}
      />
      <Checkbox label="Tombstone: no value. On a compacted topic it deletes the key" {...form.check("tombstone")} />
      <Pairs label="Headers" noun="header" {...form.value("headers")} />
    </FormDialog>
  );
}
