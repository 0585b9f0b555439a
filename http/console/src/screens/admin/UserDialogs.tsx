import { PasswordInput, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import type { Item } from "../../api/types";
import { useSession } from "../../app/session";
import { ConfirmDialog, FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { Notice } from "../../ui/Status";
import { GroupsField, listed, nameRefusal, removedBy } from "./fields";

export type User = Item<"/api/v1/user">;

/** Whether a directory or a provider keeps the user's password and groups. */
export function isOutside({ type }: User): boolean {
  return type === "LDAP" || type === "SSO";
}

export function EditUser({ user }: { user?: User }): ReactNode {
  const api = useApi();
  const form = useForm(
    { username: "", password: "", email: user?.email ?? "", groups: user?.groups ?? [] },
    { email: /^email/i, groups: /no group/, ...(!user && { password: /password needs/, username: nameRefusal }) },
  );
  const save = async (values: typeof form.values) => {
    if (user) await api.put("/api/v1/user/{name}", { path: { name: user.username }, body: { email: values.email, groups: values.groups } });
    else await api.post("/api/v1/user", { body: values });
    return user ? `Saved ${user.username}.` : `Created ${values.username}.`;
  };
  return (
    <FormDialog title={user ? `Edit ${user.username}` : "Create user"} verb={user ? "Save" : "Create"} form={form} onSubmit={save}>
      {!user && (
        <>
          <TextInput data-autofocus label="Name" autoComplete="off" {...form.text("username")} />
          <PasswordInput label="Password" autoComplete="new-password" {...form.text("password")} />
        </>
      )}
      <GroupsField {...form.value("groups")} />
      <TextInput
        data-autofocus={user && true}
        label="E-mail"
        placeholder="Optional"
        inputMode="email"
        autoComplete="off"
        {...form.text("email")}
      />
    </FormDialog>
  );
}

export function SetPassword({ name }: { name: string }): ReactNode {
  const api = useApi();
  const form = useForm({ value: "" }, { value: /password needs/ });
  return (
    <FormDialog
      title={`Set the password of ${name}`}
      verb="Set password"
      form={form}
      onSubmit={(body) => api.put("/api/v1/user/{name}/password", { path: { name }, body })}
    >
      <PasswordInput
        data-autofocus
        label="New password"
        description="All of the user’s logins end."
        autoComplete="new-password"
        {...form.text("value")}
      />
    </FormDialog>
  );
}

export function DeleteUser({ name }: { name: string }): ReactNode {
  const api = useApi();
  const own = useSession().user === name;
  const dryRun = async () => {
    const gone = removedBy(await api.delete("/api/v1/user/{name}", { path: { name }, query: { dryRun: true } }));
    return (
      <Notice tone="warn">
        {own && "This is your own account. "}
        {gone.username}, who is in {listed(gone.groups, "no group")}, will be deleted and logged out at once.
        {isOutside(gone) && " The account returns at their next login, unless they have lost their access at its source."}
      </Notice>
    );
  };
  const remove = async () => {
    await api.delete("/api/v1/user/{name}", { path: { name } });
    return `Deleted ${name}.`;
  };
  return <ConfirmDialog title={`Delete ${name}`} name={name} verb="Delete user" dryRun={dryRun} onConfirm={remove} />;
}
