import { Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { useApi } from "../../api/queries";
import { FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { Notice } from "../../ui/Status";
import { heartbeatId, type Setting } from "./model";
import { bodyOf, choiceRefusals, choicesOf, RuleFields } from "./RuleFields";
import { withSpans } from "./spans";

/** Whether a setting's alerts stay open, so that it can have a hold. */
export function holds({ id }: Setting): boolean {
  return id !== heartbeatId && (id < 3000 || id >= 5000);
}

export function SettingDialog({ setting }: { setting: Setting }): ReactNode {
  const api = useApi();
  const { id, description, defaultThreshold } = setting;
  const threshold = setting.threshold === defaultThreshold ? "" : String(setting.threshold);
  const form = useForm({ threshold, ...choicesOf(setting) }, { ...choiceRefusals, threshold: /threshold/i });
  const hindrance = setting.reason ?? setting.problem;
  const save = async (values: typeof form.values) => {
    // The threshold goes as it was typed, which the server takes too; blank is the default.
    const body = { ...bodyOf(values), threshold: values.threshold as never };
    await withSpans({ hold: values.hold }, api.put("/api/v1/alert/settings/{id}", { path: { id }, body }));
    return `Saved “${description}”.`;
  };
  return (
    <FormDialog title={description} verb="Save" form={form} onSubmit={save}>
      {setting.docs && <Text c="dimmed">{setting.docs}</Text>}
      {hindrance && <Notice tone="info">{reasonOf(hindrance)}</Notice>}
      {defaultThreshold !== undefined && (
        <TextInput
          data-autofocus
          label="Threshold"
          description={`In ${setting.thresholdUnit ?? "units"}. Blank is the default.`}
          placeholder={String(defaultThreshold)}
          inputMode="decimal"
          {...form.text("threshold")}
        />
      )}
      <RuleFields form={form} holds={holds(setting)} />
    </FormDialog>
  );
}
