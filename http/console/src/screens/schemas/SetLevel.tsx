import { NativeSelect, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { words } from "../../ui/format";

const levels: Record<string, string> = {
  BACKWARD: "A new version must be able to read records of the one before.",
  BACKWARD_TRANSITIVE: "A new version must be able to read records of every earlier one.",
  FORWARD: "The version before must be able to read records of a new one.",
  FORWARD_TRANSITIVE: "Every earlier version must be able to read records of a new one.",
  FULL: "A new version and the one before must be able to read each other's records.",
  FULL_TRANSITIVE: "A new version and every earlier one must be able to read each other's records.",
  NONE: "Any new version is accepted, even one that breaks consumers.",
};

/** Sets a subject's compatibility level, or with no subject, the registry's. */
export function SetLevel({ subject, current = "BACKWARD" }: { subject?: string; current?: string }): ReactNode {
  const api = useApi();
  const form = useForm({ compatibility: current }, { compatibility: /^Compatibility is/ });
  const save = async (body: typeof form.values) => {
    await (subject === undefined
      ? api.put("/api/proxy-sr/config", { body })
      : api.put("/api/proxy-sr/config/{subject}", { path: { subject }, body }));
    return `Set the compatibility to ${words(body.compatibility).toLowerCase()}.`;
  };
  return (
    <FormDialog
      title={subject === undefined ? "Default compatibility" : `Compatibility of ${subject}`}
      verb="Save"
      form={form}
      onSubmit={save}
    >
      <NativeSelect
        data-autofocus
        label="Level"
        description={subject === undefined && "For every subject that has no level of its own."}
        data={Object.keys(levels).map((value) => ({ value, label: words(value) }))}
        {...form.text("compatibility")}
      />
      <Text>{levels[form.values.compatibility]}</Text>
    </FormDialog>
  );
}
