import { Button, Group, NativeSelect, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useApi } from "../../api/queries";
import { type Got, type Item, itemsOf } from "../../api/types";
import { FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { Notice } from "../../ui/Status";
import { nameRefusal, propertiesIn, refusalsOf, type Typed, typedOf } from "./properties";
import { PropertyFields } from "./PropertyFields";

export type Connection = Got<"/api/v1/connection/connections/{name}">;
export type ConnectionTemplate = Item<"/api/v1/connection/connection-templates">;

/** What a passed test has shown. */
export function testedWords(templateName: string): string {
  return templateName === "PrometheusAlertmanager"
    ? "Every Alertmanager endpoint answered."
    : "The settings are valid. The service was not contacted: for that, send a test from a channel.";
}

interface Props {
  templates: readonly ConnectionTemplate[];
  /** The one to begin with. */
  first: ConnectionTemplate;
  stored?: Connection;
}

export function ConnectionDialog({ templates, first, stored }: Props): ReactNode {
  const api = useApi();
  const [template, setTemplate] = useState(first);
  const [passed, setPassed] = useState<Typed>();
  const loaded = typedOf(first, itemsOf(stored?.configuration));
  const tags = itemsOf(stored?.tags).join(", ");
  const form = useForm<Typed>({ name: stored?.name ?? "", tags, ...loaded }, { name: nameRefusal, ...refusalsOf(template) });
  const bodyOf = (values: Typed) => ({
    name: values.name,
    templateName: template.name,
    tags: values.tags === tags ? [...itemsOf(stored?.tags)] : values.tags?.split(","), // a stored tag may hold a comma
    configuration: propertiesIn(template, values),
  });
  const save = async (values: Typed) => {
    const body = bodyOf(values);
    // With a templateName, a PUT would bring back a connection that somebody has just deleted.
    if (stored)
      await api.put("/api/v1/connection/connections/{name}", { path: { name: stored.name }, body: { ...body, templateName: undefined } });
    else await api.post("/api/v1/connection/connections", { body });
    return `${stored ? "Saved" : "Added"} the connection ${values.name || (stored?.name ?? "")}.`;
  };
  const test = async (values: Typed) => {
    setPassed(undefined);
    await api.post("/api/v1/connection/connections/test", { body: { ...bodyOf(values), name: stored?.name ?? values.name } });
    setPassed(values);
  };
  return (
    <FormDialog
      title={stored ? `Edit ${stored.name}` : "Add connection"}
      verb={stored ? "Save" : "Add connection"}
      form={form}
      onSubmit={save}
      extra={
        <Button disabled={form.busy} onClick={() => void form.submit(test)}>
          Test
        </Button>
      }
    >
      <Group grow align="start">
        <TextInput data-autofocus required label="Name" autoComplete="off" {...form.text("name")} />
        <NativeSelect
          label="Service"
          data={stored ? [first.name] : templates.map(({ name }) => name)}
          value={template.name}
          onChange={({ target }) => {
            setTemplate(templates.find(({ name }) => name === target.value) ?? first);
            setPassed(undefined);
          }}
        />
      </Group>
      <PropertyFields template={template} form={form} secretsOf={loaded} />
      <TextInput label="Tags" description="With commas between them." {...form.text("tags")} />
      {passed === form.values && !form.problem && <Notice tone="good">{testedWords(template.name)}</Notice>}
    </FormDialog>
  );
}
