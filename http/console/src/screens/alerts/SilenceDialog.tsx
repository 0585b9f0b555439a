import { Autocomplete, NativeSelect, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { FormDialog } from "../../ui/dialogs";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { localTime } from "../../ui/format";
import { heartbeatId } from "./model";
import { useSettings } from "./settings";
import { withSpans } from "./spans";

const usual = ["30m", "1h", "4h", "1d", "7d"];

export default function SilenceDialog({ alertId = "", instance = "" }: { alertId?: string; instance?: string }): ReactNode {
  const api = useApi();
  const settings = useSettings().data?.filter(({ id }) => id !== heartbeatId);
  const form = useForm({ alertId, instance, duration: "1h", reason: "" }, { duration: /must end|duration/, instance: /instance/ });
  const rules = settings?.map(({ id, description }) => ({ value: String(id), label: description })) ?? (alertId ? [alertId] : []);

  const save = async (values: typeof form.values) => {
    const { duration, reason } = values;
    const body = { alertId: integerIn(values, "alertId"), instance: values.instance.trim(), duration, reason };
    if (!body.alertId && !body.instance)
      throw new FieldError("instance", "Choose a rule, or say what to silence. For every alert, type *.");
    const { until } = await withSpans({ duration }, api.post("/api/v1/alert/silences", { body }));
    return until ? `Silenced until ${localTime(until)}.` : "Silenced.";
  };
  return (
    <FormDialog title="Silence alerts" verb="Silence" form={form} onSubmit={save}>
      <Text c="dimmed">
        A silenced alert is still listed, but goes to no channel. If it is open when the silence ends, it is sent then.
      </Text>
      <NativeSelect label="Rule" data={[{ value: "", label: "Any rule" }, ...rules]} {...form.text("alertId")} />
      <TextInput
        label="About"
        description="A topic, “group on topic” or “cluster/connector”, in which * is any text. Blank is all of the rule’s alerts."
        {...form.text("instance")}
      />
      <Autocomplete label="Duration" data={usual} filter={({ options }) => options} openOnFocus={false} {...form.value("duration")} />
      <TextInput data-autofocus label="Reason" {...form.text("reason")} />
    </FormDialog>
  );
}
