import { SimpleGrid, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { ConfirmDialog, FormDialog } from "../../ui/dialogs";
import { FieldError, useForm } from "../../ui/form";
import { Notice } from "../../ui/Status";
import { parseInteger } from "../../api/json";
import { removedBy } from "./fields";
import { type Holder, holderOf, holderText, type Limit, limits, limitText, type Quota, routeOf } from "./quota";

const perLimit = <T,>(of: (key: Limit["key"]) => T) =>
  Object.fromEntries(limits.map(({ key }) => [key, of(key)])) as Record<Limit["key"], T>;

export function SetQuota({ quota }: { quota?: Quota }): ReactNode {
  const api = useApi();
  const had = perLimit((key) => quota?.properties[key] ?? "");
  const form = useForm(
    { user: "", clientId: "", ...had },
    perLimit((key) => new RegExp(`^${key}`, "i")),
  );
  const save = async (values: typeof form.values) => {
    const path = quota ? holderOf(quota) : { user: values.user.trim(), clientId: values.clientId.trim() };
    if (!path.user && !path.clientId) throw new FieldError("user", "Give a user, a client id or both.");
    const typed = perLimit((key) => String(parseInteger(values[key]) ?? values[key].trim()));
    if (limits.every(({ key }) => typed[key] === "")) throw new Error(`Give at least one limit${quota ? ", or remove the quota" : ""}.`);
    const changed = limits.map(({ key }) => key).filter((key) => typed[key] !== had[key]);
    const [set, lifted] = [changed.filter((key) => typed[key] !== ""), changed.filter((key) => typed[key] === "")];
    // Setting comes first, since only that can be refused for what was typed.
    if (set.length > 0) await api.put(routeOf(path), { path, body: Object.fromEntries(set.map((key) => [key, typed[key]])) });
    if (lifted.length > 0) await api.delete(routeOf(path), { path, body: lifted });
    return `Set the quota for ${holderText(path)}.`;
  };
  return (
    <FormDialog title={quota ? `Edit the quota for ${holderText(holderOf(quota))}` : "Set quota"} verb="Save" form={form} onSubmit={save}>
      {!quota && (
        <SimpleGrid cols={2} spacing="sm">
          <TextInput data-autofocus label="User" placeholder="Any" description="A name, or * for the default" {...form.text("user")} />
          <TextInput label="Client id" placeholder="Any" description="An id, or * for the default" {...form.text("clientId")} />
        </SimpleGrid>
      )}
      <SimpleGrid cols={2} spacing="sm">
        {limits.map(({ key, label, meaning }, at) => (
          <TextInput
            key={key}
            data-autofocus={(quota && at === 0) || undefined}
            label={label}
            description={meaning}
            inputMode="decimal"
            {...form.text(key)}
          />
        ))}
      </SimpleGrid>
      <Text c="dimmed">Limits hold on each broker. {quota ? "Clear one to lift it." : "A blank one stays as it is."}</Text>
    </FormDialog>
  );
}

export function RemoveQuota({ holder: path }: { holder: Holder }): ReactNode {
  const api = useApi();
  const dryRun = async () => {
    const gone = removedBy(await api.delete(routeOf(path), { path, query: { dryRun: true } }));
    const lost = Object.entries(gone).map(([key, value]) => {
      const limit = limits.find((one) => one.key === key);
      return limit ? `${limit.label.toLowerCase()} ${limitText(limit, value)}` : `${key} ${value}`;
    });
    return <Notice tone="warn">These limits will be lifted: {lost.join("; ")}. Any less specific quota then applies.</Notice>;
  };
  const remove = async () => {
    await api.delete(routeOf(path), { path });
    return `Removed the quota for ${holderText(path)}.`;
  };
  const name = [path.user, path.clientId].find((one) => one !== "" && one !== "*") ?? "default";
  return (
    <ConfirmDialog title={`Remove the quota for ${holderText(path)}`} name={name} verb="Remove quota" dryRun={dryRun} onConfirm={remove} />
  );
}
