import { Autocomplete, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { Changes } from "../../ui/Changes";
import { ConfirmDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { Notice } from "../../ui/Status";
import { gloss, throwByRule } from "./hints";
import { PreviewDialog } from "./PreviewDialog";
import type { Topic, TopicPlan } from "./types";

function explain(plan: TopicPlan): ReactNode {
  const configs = plan.configs ?? [];
  if (configs.every(({ before, after }) => before === after))
    return <Text>The value stays the same. Only the override comes or goes.</Text>;
  const side = (which: "before" | "after") => Object.fromEntries(configs.map((config) => [config.name, config[which]]));
  return (
    <>
      <Changes before={side("before")} after={side("after")} />
      {configs.some(({ name }) => /^(retention\.|cleanup\.policy)/.test(name)) && (
        <Notice tone="warn">Kafka deletes any records that the new value does not keep.</Notice>
      )}
    </>
  );
}

export function SetConfig({ topic, name = "" }: { topic: Topic; name?: string }): ReactNode {
  const api = useApi();
  const configs = topic.config ?? [];
  const entryOf = (key: string) => configs.find((entry) => entry.name === key);
  const form = useForm(
    { name, value: entryOf(name)?.value ?? "" },
    { name: /has no (config|name)|unknown (topic )?config/i, value: /^Retention\.|value|longer than/i },
  );
  const key = form.values.name.trim();
  return (
    <PreviewDialog
      title={`Set a config of ${topic.topicName}`}
      verb="Set config"
      form={form}
      change={({ value }, dryRun) =>
        api
          .put("/api/configs/topics/{topic}", { path: { topic: topic.topicName }, query: { dryRun }, body: { configs: { [key]: value } } })
          .catch(throwByRule)
      }
      explain={explain}
      done={`Set ${key}.`}
    >
      <Autocomplete data-autofocus={!name || undefined} label="Config" data={configs.map((entry) => entry.name)} {...form.value("name")} />
      <TextInput
        data-autofocus={Boolean(name) || undefined}
        autoComplete="off"
        label="Value"
        description={entryOf(key)?.documentation}
        rightSection={<span className="dimmed">{gloss(key, form.values.value)}</span>}
        rightSectionWidth={110}
        rightSectionPointerEvents="none"
        {...form.text("value")}
      />
    </PreviewDialog>
  );
}

export function RemoveOverride({ topic, name }: { topic: string; name: string }): ReactNode {
  const api = useApi();
  const remove = (dryRun: boolean) => api.delete("/api/configs/topics/{topic}", { path: { topic }, query: { dryRun }, body: [name] });
  return (
    <ConfirmDialog
      title={`Remove the override of ${name}`}
      name={topic}
      verb="Remove override"
      dryRun={async () => explain((await remove(true)) as TopicPlan)}
      onConfirm={async () => {
        await remove(false);
        return `Removed the override of ${name}.`;
      }}
    >
      The broker’s value then applies.
    </ConfirmDialog>
  );
}
