import { Button, Stack, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import type { Api } from "../../api/client";
import { useApi } from "../../api/queries";
import type { Item } from "../../api/types";
import { Code } from "../../ui/Code";
import { closeDialog, ConfirmDialog, Dialog, FormDialog, openDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { Notice } from "../../ui/Status";
import { GroupsField, listed, nameRefusal, removedBy } from "./fields";

export type Account = Item<"/api/v1/serviceaccount">;

function showToken(name: string, token: string): void {
  openDialog(
    <Dialog title={`The token of ${name}`}>
      <Stack gap="sm">
        <Notice tone="warn">Copy it now. Loupe keeps only its hash, and cannot show it again.</Notice>
        <Code label="Token">{token}</Code>
        <Text c="dimmed">
          Send it in the header <span className="mono">X-Kafka-Lenses-Token</span>. It does not expire.
        </Text>
        <Button ml="auto" variant="filled" onClick={closeDialog}>
          Done
        </Button>
      </Stack>
    </Dialog>,
  );
}

export function EditAccount({ account }: { account?: Account }): ReactNode {
  const api = useApi();
  const form = useForm(
    { name: account?.name ?? "", owner: account?.owner ?? "", groups: account?.groups ?? [] },
    { owner: /^owner/i, groups: /no group/, ...(!account && { name: nameRefusal }) },
  );
  const save = async (body: typeof form.values) => {
    if (account) {
      await api.put("/api/v1/serviceaccount/{name}", { path: { name: account.name }, body });
      return `Saved ${account.name}.`;
    }
    const created = await api.post("/api/v1/serviceaccount", { body });
    if ("token" in created) showToken(body.name, created.token);
    return undefined;
  };
  return (
    <FormDialog
      title={account ? `Edit ${account.name}` : "Create service account"}
      verb={account ? "Save" : "Create"}
      form={form}
      onSubmit={save}
    >
      {!account && <TextInput data-autofocus label="Name" autoComplete="off" {...form.text("name")} />}
      <GroupsField {...form.value("groups")} />
      <TextInput
        data-autofocus={account && true}
        label="Owner"
        description="Whom to ask about it."
        placeholder="Optional"
        {...form.text("owner")}
      />
    </FormDialog>
  );
}

/** The routes of tokens have no dry run, so this reads the account afresh. */
async function tokenLoss(api: Api, name: string, then: string): Promise<ReactNode> {
  const { hasToken, groups } = await api.get("/api/v1/serviceaccount/{name}", { path: { name } });
  return (
    <Notice tone={hasToken ? "warn" : "info"}>
      {hasToken
        ? `The present token, with the rights of ${listed(groups, "no group")}, stops working at once. `
        : "The account has no token now. "}
      {then}
    </Notice>
  );
}

export function RotateToken({ account: { name, hasToken } }: { account: Account }): ReactNode {
  const api = useApi();
  const verb = hasToken ? "Rotate token" : "Issue token";
  return (
    <ConfirmDialog
      title={`${verb} of ${name}`}
      name={name}
      verb={verb}
      dryRun={() => tokenLoss(api, name, "A new one is shown once.")}
      onConfirm={async () => showToken(name, (await api.put("/api/v1/serviceaccount/{name}/revoke", { path: { name } })).token)}
    />
  );
}

export function RevokeToken({ name }: { name: string }): ReactNode {
  const api = useApi();
  const revoke = async () => {
    await api.delete("/api/v1/serviceaccount/{name}/token", { path: { name } });
    return `Revoked the token of ${name}.`;
  };
  const dryRun = () => tokenLoss(api, name, "The account stays, and can be given another.");
  return <ConfirmDialog title={`Revoke token of ${name}`} name={name} verb="Revoke token" dryRun={dryRun} onConfirm={revoke} />;
}

export function DeleteAccount({ name }: { name: string }): ReactNode {
  const api = useApi();
  const dryRun = async () => {
    const gone = removedBy(await api.delete("/api/v1/serviceaccount/{name}", { path: { name }, query: { dryRun: true } }));
    return (
      <Notice tone="warn">
        {gone.name}, which is in {listed(gone.groups, "no group")}, will be deleted.{gone.hasToken && " Its token stops working at once."}
      </Notice>
    );
  };
  const remove = async () => {
    await api.delete("/api/v1/serviceaccount/{name}", { path: { name } });
    return `Deleted ${name}.`;
  };
  return <ConfirmDialog title={`Delete ${name}`} name={name} verb="Delete service account" dryRun={dryRun} onConfirm={remove} />;
}
