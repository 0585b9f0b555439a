import { Button, Fieldset, Group, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { stringify } from "../../api/json";
import { useApi } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { nameRefusal, Names } from "./fields";
import { PermissionBoxes } from "./PermissionBoxes";
import { adminPermissions, namespacePermissions, scopedPermissions, serverPermissions, type UserGroup } from "./permissions";

interface Namespace {
  key: number;
  wildcards: string[];
  permissions: string[];
  /** What it had when the editor opened. */
  held?: string[] | null;
}

const newNamespace = (key: number): Namespace => ({ key, wildcards: [], permissions: ["ShowTopic"] });

export function GroupEditor({ group }: { group?: UserGroup }): ReactNode {
  const api = useApi();
  const form = useForm(
    {
      name: group?.name ?? "",
      description: group?.description ?? "",
      environments: group?.environments ?? ["*"],
      namespaces: group
        ? itemsOf(group.namespaces).map(({ wildcards, permissions }, key): Namespace => ({
            key,
            wildcards: wildcards ?? [],
            permissions: permissions ?? [],
            held: permissions,
          }))
        : [newNamespace(0)],
      scopedPermissions: group?.scopedPermissions ?? [],
      adminPermissions: group?.adminPermissions ?? [],
      connectClustersPermissions: group ? (group.connectClustersPermissions ?? []) : ["*"],
    },
    {
      namespaces: /^a namespace/i,
      environments: /^environments|no environment|some environments/i,
      description: /^description/i,
      connectClustersPermissions: /^connectClusters/i,
      ...(!group && { name: nameRefusal }),
    },
  );
  const save = async (values: typeof form.values) => {
    const body = { ...values, namespaces: values.namespaces.map(({ wildcards, permissions }) => ({ wildcards, permissions })) };
    if (group) await api.put("/api/v1/group/{name}", { path: { name: group.name }, body });
    else await api.post("/api/v1/group", { body });
    return `${group ? "Saved" : "Created"} ${values.name}.`;
  };
  return (
    <FormDialog wide title={group ? `Edit ${group.name}` : "Create group"} verb={group ? "Save" : "Create"} form={form} onSubmit={save}>
      <Group grow align="start">
        {!group && <TextInput data-autofocus label="Name" {...form.text("name")} />}
        <TextInput data-autofocus={group && true} label="Description" placeholder="Optional" {...form.text("description")} />
      </Group>
      <Group grow align="start">
        <Names label="Environments" description="Where the group applies; * is any text" {...form.value("environments")} />
        <Names
          label="Connect clusters"
          description="Where its connector permissions apply; empty is none"
          {...form.value("connectClustersPermissions")}
        />
      </Group>
      <Namespaces {...form.value("namespaces")} />
      <Fieldset legend="Scoped permissions" p="sm" pt={2}>
        <Text c="dimmed">These and the admin permissions reach the topics that a member may see. Each Manage includes its View.</Text>
        <PermissionBoxes offered={scopedPermissions} held={group?.scopedPermissions} {...form.value("scopedPermissions")} />
      </Fieldset>
      <Fieldset legend="Admin permissions" p="sm" pt={0}>
        <PermissionBoxes offered={adminPermissions} {...form.value("adminPermissions")} />
        <Text c="dimmed" mt="sm">
          These concern the whole server, so the group’s environments must be *.
        </Text>
        <PermissionBoxes offered={serverPermissions} {...form.value("adminPermissions")} />
      </Fieldset>
    </FormDialog>
  );
}

function Namespaces({ value, error, onChange }: { value: Namespace[]; error?: string; onChange: (value: Namespace[]) => void }): ReactNode {
  const change = (key: number, changes: Partial<Namespace>) =>
    onChange(value.map((one) => (one.key === key ? { ...one, ...changes } : one)));
  // The refusal quotes the wildcard at fault, or says that there is none.
  const faulty =
    value.find(({ wildcards }) =>
      error?.includes("at least one") ? wildcards.length === 0 : wildcards.some((one) => error?.includes(stringify(one))),
    ) ?? value[0];
  return (
    <>
      {value.map(({ key, wildcards, permissions, held }, at) => (
        <Fieldset key={key} legend={`Namespace ${at + 1}`} p="sm" pt={2}>
          <Group gap="xs" align="start" wrap="nowrap">
            <Names
              flex={1}
              label="Topics"
              description="Names in which * is any text, such as payments.*, with commas between them"
              value={wildcards}
              error={key === faulty?.key && error}
              onChange={(names) => change(key, { wildcards: names })}
            />
            <Button
              aria-label={`Remove namespace ${at + 1}`}
              size="compact-xs"
              onClick={() => onChange(value.filter((one) => one.key !== key))}
            >
              Remove
            </Button>
          </Group>
          <PermissionBoxes
            offered={namespacePermissions}
            held={held}
            value={permissions}
            onChange={(chosen) => change(key, { permissions: chosen })}
          />
        </Fieldset>
      ))}
      <Button mr="auto" onClick={() => onChange([...value, newNamespace((value.at(-1)?.key ?? 0) + 1)])}>
        Add namespace
      </Button>
    </>
  );
}
