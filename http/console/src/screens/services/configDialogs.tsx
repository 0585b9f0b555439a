import { TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { Changes } from "../../ui/Changes";
import { ConfirmDialog } from "../../ui/dialogs";
import { FieldError, useForm } from "../../ui/form";
import { ReviewDialog } from "../../ui/ReviewDialog";
import { type BrokerConfig, nameOf, type OverridesPlan, removeConfig, type Scope, setConfig } from "./configs";

function Outcome({ plan, changed }: { plan: OverridesPlan; changed: string }): ReactNode {
  // A sensitive value is null on both sides, even when it changes.
  const side = (overrides: OverridesPlan["before"], secret: string) =>
    overrides && Object.hasOwn(overrides, changed) ? { [changed]: overrides[changed] ?? secret } : {};
  return <Changes before={side(plan.before, "(hidden)")} after={side(plan.after, "(hidden, new)")} />;
}

export function SetConfig({ id, config }: { id: Scope; config?: BrokerConfig }): ReactNode {
  const api = useApi();
  const form = useForm(
    { key: config?.key ?? "", value: config?.value ?? "" },
    { key: /have no config|dynamically/i, value: /value|invalid|no config is given/i },
  );
  const review = async ({ key, value }: typeof form.values) => {
    if (key.trim() === "") throw new FieldError("key", "Name a config, such as log.cleaner.threads.");
    if (value === "") throw new FieldError("value", "Give a value. To go back to the default, remove the override.");
    return <Outcome plan={(await setConfig(api, id, { [key.trim()]: value }, true)) as OverridesPlan} changed={key.trim()} />;
  };
  const save = async ({ key, value }: typeof form.values) => {
    await setConfig(api, id, { [key.trim()]: value }, false);
    return `Set ${key.trim()} on ${nameOf(id)}.`;
  };
  return (
    <ReviewDialog title={`Set a config on ${nameOf(id)}`} verb="Set" form={form} review={review} onSubmit={save}>
      <TextInput data-autofocus={config ? undefined : true} label="Key" autoComplete="off" {...form.text("key")} />
      <TextInput data-autofocus={config ? true : undefined} label="Value" autoComplete="off" {...form.text("value")} />
    </ReviewDialog>
  );
}

export function RemoveConfig({ id, name }: { id: Scope; name: string }): ReactNode {
  const api = useApi();
  return (
    <ConfirmDialog
      title={`Remove an override from ${nameOf(id)}`}
      name={name}
      verb="Remove override"
      dryRun={async () => <Outcome plan={(await removeConfig(api, id, name, true)) as OverridesPlan} changed={name} />}
      onConfirm={async () => {
        await removeConfig(api, id, name, false);
        return `Removed ${name} from ${nameOf(id)}.`;
      }}
    />
  );
}
