import { TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { href, navigate, usePlace } from "../../app/location";
import { ConfirmDialog, FormDialog, openDialog } from "../../ui/dialogs";
import { FieldError, useForm } from "../../ui/form";
import { plural } from "../../ui/format";
import { Notice } from "../../ui/Status";
import type { Action } from "../../ui/Actions";
import { groupHref, nameRefusal, removedBy } from "./fields";
import { GroupEditor } from "./GroupEditor";
import type { UserGroup } from "./permissions";

export function groupActions(group: UserGroup): Action[] {
  return [
    { label: "Edit", shown: !group.builtIn, run: () => openDialog(<GroupEditor group={group} />) },
    { label: "Copy", run: () => openDialog(<CopyGroup name={group.name} />) },
    { label: "Delete", danger: true, shown: !group.builtIn, run: () => openDialog(<DeleteGroup name={group.name} />) },
  ];
}

function CopyGroup({ name }: { name: string }): ReactNode {
  const api = useApi();
  const form = useForm({ newName: `${name}-copy` }, { newName: nameRefusal });
  const copy = async (values: typeof form.values) => {
    const newName = values.newName.trim();
    if (/^\.*$/.test(newName)) throw new FieldError("newName", "A name needs something other than dots and spaces."); // no path can carry it
    await api.post("/api/v1/group/{name}/clone/{newName}", { path: { name, newName } });
    navigate(groupHref(newName));
    return `Copied ${name} to ${newName}.`;
  };
  return (
    <FormDialog title={`Copy ${name}`} verb="Copy group" form={form} onSubmit={copy}>
      <TextInput
        data-autofocus
        label="Name of the copy"
        description="It has the same permissions, and no members."
        {...form.text("newName")}
      />
    </FormDialog>
  );
}

function DeleteGroup({ name }: { name: string }): ReactNode {
  const api = useApi();
  const onItsPage = usePlace().steps[2] !== undefined;
  const dryRun = async () => {
    const gone = removedBy(await api.delete("/api/v1/group/{name}", { path: { name }, query: { dryRun: true } }));
    return (
      <Notice tone="warn">
        {gone.name} will be deleted, with its {plural(itemsOf(gone.namespaces).length, "namespace")} and its permissions. It has no members.
      </Notice>
    );
  };
  const remove = async () => {
    await api.delete("/api/v1/group/{name}", { path: { name } });
    if (onItsPage) navigate(href(["admin", "groups"]));
    return `Deleted ${name}.`;
  };
  return <ConfirmDialog title={`Delete ${name}`} name={name} verb="Delete group" dryRun={dryRun} onConfirm={remove} />;
}
