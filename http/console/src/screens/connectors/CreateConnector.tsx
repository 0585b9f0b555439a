import { Checkbox, Group, NativeSelect, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { useApi, useGet } from "../../api/queries";
import { links } from "../../app/links";
import { navigate } from "../../app/location";
import { CodeInput } from "../../ui/CodeInput";
import { FormDialog } from "../../ui/dialogs";
import { FieldError, useForm } from "../../ui/form";
import { aboutConfig, configIn, type Plugin, shortClass } from "./connect";

const startingConfig = (type?: string) => `{\n  "tasks.max": "1"${type === "sink" ? ',\n  "topics": ""' : ""}\n}`;

export function CreateConnector({ clusters }: { clusters: string[] }): ReactNode {
  const api = useApi();
  const form = useForm(
    { cluster: clusters[0] ?? "", name: "", plugin: "", config: startingConfig(), paused: false },
    { name: /^Connector .* already exists|^The (config's )?name|refuses names/, plugin: /no connector class/, config: aboutConfig },
  );
  const listed = useGet("/api/proxy-connect/{cluster}/connector-plugins", { path: { cluster: form.values.cluster } });
  // A plugin is listed once for each of its versions.
  const plugins = new Map(((listed.data ?? []) as Plugin[]).map((plugin) => [plugin.class, plugin]));
  const choose = (plugin: string) => {
    const untouched = form.values.config === startingConfig(plugins.get(form.values.plugin)?.type);
    form.set(untouched ? { plugin, config: startingConfig(plugins.get(plugin)?.type) } : { plugin });
  };

  const create = async (values: typeof form.values) => {
    const typed = configIn(values);
    const name = values.name.trim() || typed.name?.trim();
    const plugin = typed["connector.class"] ?? values.plugin;
    if (!name) throw new FieldError("name", "A connector needs a name.");
    if (!plugin) throw new FieldError("plugin", "Choose a plugin, or give connector.class in the config.");
    if (values.plugin && !shortClass(values.plugin).startsWith(shortClass(plugin))) {
      throw new FieldError("plugin", `The config names another plugin, ${plugin}.`);
    }
    await api.post("/api/proxy-connect/{cluster}/connectors", {
      path: { cluster: values.cluster },
      body: { name, config: { ...typed, name, "connector.class": plugin }, initial_state: values.paused ? "PAUSED" : undefined },
    });
    navigate(links.connector(values.cluster, name));
    return `Created ${name}.`;
  };

  return (
    <FormDialog wide title="Create connector" verb="Create" form={form} onSubmit={create}>
      <Group grow align="flex-start">
        <TextInput data-autofocus label="Name" autoComplete="off" {...form.text("name")} />
        <NativeSelect
          label="Cluster"
          data={clusters}
          value={form.values.cluster}
          onChange={(event) => form.set({ cluster: event.target.value, plugin: "" })}
        />
      </Group>
      <NativeSelect
        label="Plugin"
        data={[
          { value: "", label: "Choose a plugin" },
          ...[...plugins.values()].map((one) => ({ value: one.class, label: `${shortClass(one.class)} (${one.type ?? "unknown type"})` })),
        ]}
        value={form.values.plugin}
        error={form.text("plugin").error ?? (listed.error ? reasonOf(listed.error) : undefined)}
        onChange={(event) => choose(event.target.value)}
      />
      <CodeInput label="Config" description="A JSON object, which Connect checks before it creates anything." {...form.text("config")} />
      <Checkbox label="Start paused" description="Needs Kafka 3.7 or later." {...form.check("paused")} />
    </FormDialog>
  );
}
