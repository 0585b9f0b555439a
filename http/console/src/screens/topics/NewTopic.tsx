import { SimpleGrid, Text, Textarea, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import { useApi, useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { href, navigate } from "../../app/location";
import { useSession } from "../../app/session";
import { FormDialog } from "../../ui/dialogs";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { type Pair, Pairs, recordIn } from "../../ui/Pairs";
import { Notice } from "../../ui/Status";
import { boundsHint, defaultHint, gloss, namingHint, retentionHint, throwByRule } from "./hints";

const blank = {
  name: "",
  partitions: "",
  replication: "",
  "retention.ms": "",
  "retention.bytes": "",
  configs: [] as Pair[],
  description: "",
};
const retentions = ["retention.ms", "retention.bytes"] as const;

const about = {
  name: /^The whole name|topic name|already exists|pending request already|collides/,
  partitions: /^Partitions |number of partitions/i,
  replication: /^Replication |replication factor/i,
  "retention.ms": /(^|configuration )retention\.ms/i,
  "retention.bytes": /(^|configuration )retention\.bytes/i,
  description: /^The description/,
  configs: /\bconfig(s|uration)?\b/i,
};

function bodyOf(values: typeof blank) {
  const configs = recordIn(values, "configs");
  for (const name of retentions) {
    const value = integerIn(values, name);
    if (value === undefined) continue;
    if (name in configs) throw new FieldError("configs", `${name} is given twice.`);
    configs[name] = String(value);
  }
  const [partitions, replication] = [integerIn(values, "partitions"), integerIn(values, "replication")];
  return { topicName: values.name.trim(), partitions, replication, configs, description: values.description };
}

/** Creates a topic, or asks for it where the user may only do that. */
export function NewTopic(): ReactNode {
  const api = useApi();
  const { can } = useSession();
  const form = useForm(blank, about);
  const hints = useGet("/api/v1/kafka/topic/policy/hints");
  const policy = hints.data;
  const defaults = itemsOf(useGet("/api/configs/default/topics").data);
  const keys = itemsOf(useGet("/api/configs/default/topics/keys").data);
  const name = form.values.name.trim();
  const asks = !can("CreateTopic") || (name !== "" && !can("CreateTopic", name) && can("RequestTopicCreation", name));

  const submit = async (values: typeof blank) => {
    if (name !== "" && !can(asks ? "RequestTopicCreation" : "CreateTopic", name)) {
      throw new FieldError("name", "This name is outside the namespaces in which you may have topics.");
    }
    await api.post(asks ? "/api/v1/topic-requests" : "/api/topics", { body: bodyOf(values) }).catch(throwByRule);
    if (can("ShowTopic", name)) navigate(asks ? href(["topics"], { view: "requests" }) : links.topic(name));
    return `${asks ? "Requested" : "Created"} ${name}.`;
  };
  const retention = (config: (typeof retentions)[number], label: string, rule: "time" | "size") => (
    <TextInput
      label={label}
      description={retentionHint(config, policy?.config.retention[rule])}
      placeholder={defaultHint(config, defaults.find((entry) => entry.name === config)?.value)}
      rightSection={<span className="dimmed">{gloss(config, form.values[config])}</span>}
      rightSectionWidth={form.values[config] ? 110 : 0}
      rightSectionPointerEvents="none"
      {...form.text(config)}
    />
  );
  return (
    <FormDialog wide title={asks ? "Request topic" : "Create topic"} verb={asks ? "Request" : "Create"} form={form} onSubmit={submit}>
      {asks && <Text c="dimmed">The topic is created once another user approves your request.</Text>}
      {policy?.isApplicable === false && <Notice tone="warn">{reasonOf(policy.reason)}</Notice>}
      {hints.error && <Notice tone="warn">The policy’s limits could not be loaded, but still apply. {reasonOf(hints.error)}</Notice>}
      <TextInput data-autofocus autoComplete="off" label="Name" description={namingHint(policy?.naming)} {...form.text("name")} />
      <SimpleGrid cols={2} verticalSpacing="sm">
        <TextInput
          label="Partitions"
          inputMode="numeric"
          description={boundsHint(policy?.config.partitions)}
          placeholder="The broker’s default"
          {...form.text("partitions")}
        />
        <TextInput
          label="Replicas"
          inputMode="numeric"
          description={boundsHint(policy?.config.replication)}
          placeholder="The broker’s default"
          {...form.text("replication")}
        />
        {retention("retention.ms", "Retention in milliseconds", "time")}
        {retention("retention.bytes", "Retention in bytes, for each partition", "size")}
      </SimpleGrid>
      <Pairs label="Other configs" noun="config" keys={keys} {...form.value("configs")} />
      <Textarea label="Description" rows={2} {...form.text("description")} />
    </FormDialog>
  );
}
