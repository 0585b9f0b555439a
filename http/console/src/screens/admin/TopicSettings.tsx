import { Button, Group, NativeSelect, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { stringify } from "../../api/json";
import { useApi, useGet } from "../../api/queries";
import { useSession } from "../../app/session";
import { type Form, useForm } from "../../ui/form";
import { Section } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { Notice } from "../../ui/Status";
import { reasonOf } from "../../api/client";
import { type Amount, type Policy, policyOf, presets, refusals, type Settings, settingsOf, units } from "./topicPolicy";

const same = (a: Settings, b: Settings) => stringify(a) === stringify(b);

export function TopicSettings(): ReactNode {
  const query = useGet("/api/v1/kafka/topic/policy");
  return <Loaded query={query}>{(policy) => <SettingsForm policy={policy} />}</Loaded>;
}

function SettingsForm({ policy }: { policy: Policy }): ReactNode {
  const api = useApi();
  const readOnly = !useSession().holds("ManageKafkaSettings"); // Loupe keeps these, so a read-only environment may change them
  const stored = settingsOf(policy);
  const form = useForm(stored, refusals);
  // An untouched form follows the server. One that is being edited keeps what was typed.
  const [seen, setSeen] = useState(stored);
  const [base, setBase] = useState(stored);
  const [overtaken, setOvertaken] = useState(false);
  const edited = !same(form.values, base);
  const adopt = (settings: Settings) => {
    setBase(settings);
    setOvertaken(false);
    form.set(settings);
  };
  if (!same(stored, seen)) {
    setSeen(stored);
    if (!edited) adopt(stored);
    else if (!form.busy && !same(stored, base)) setOvertaken(true);
  }
  const save = async (values: Settings) => {
    const saved = await api.put("/api/v1/kafka/topic/policy", { body: policyOf(values) });
    if ("config" in saved) adopt(settingsOf(saved));
    return "Saved the topic settings.";
  };

  const plain = { readOnly, variant: readOnly ? "filled" : undefined };
  const bounds = (of: "partitions" | "replication", noun: string) => (
    <>
      <TextInput label={`Minimum ${noun}`} inputMode="numeric" {...plain} {...form.text(`${of}Min`)} />
      <TextInput label={`Maximum ${noun}`} inputMode="numeric" placeholder="No limit" {...plain} {...form.text(`${of}Max`)} />
    </>
  );
  const amount = (field: Amount, label: string, of: keyof typeof units, placeholder: string) => (
    <Group gap={6} align="start" wrap="nowrap">
      <TextInput flex={1} label={label} placeholder={placeholder} {...plain} {...form.text(field)} />
      <NativeSelect
        w={100}
        label="Unit"
        aria-label={`Unit of ${label.toLowerCase()}`}
        data={Object.keys(units[of])}
        disabled={readOnly}
        {...form.text(`${field}Unit`)}
      />
    </Group>
  );
  return (
    <form
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (!readOnly && !form.busy) void form.submit(save);
      }}
    >
      <Stack gap="md" maw={720}>
        <Text c="dimmed">
          Rules for topics that are created or changed through Loupe. They do not bind clients that talk to Kafka directly.
        </Text>
        {!policy.isApplicable && <Notice tone="warn">The cluster cannot meet these settings just now. {reasonOf(policy.reason)}.</Notice>}
        <Section title="Partitions and replication">
          <SimpleGrid cols={2} verticalSpacing="xs">
            {bounds("partitions", "partitions")}
            {bounds("replication", "replication")}
          </SimpleGrid>
        </Section>
        <Section title="Retention">
          <Text c="dimmed">A new topic that sets none gets the default. Write -1 for a default of no limit.</Text>
          <SimpleGrid cols={2} verticalSpacing="xs">
            {amount("timeDefault", "Default time", "time", "The broker’s")}
            {amount("timeMax", "Maximum time", "time", "No limit")}
            {amount("sizeDefault", "Default size of a partition", "size", "The broker’s")}
            {amount("sizeMax", "Maximum size of a partition", "size", "No limit")}
          </SimpleGrid>
        </Section>
        <Naming form={form} readOnly={readOnly} />
        {overtaken && <Notice tone="warn">Somebody else has changed the settings since you began. Saving replaces their change.</Notice>}
        {form.problem && <Notice tone="bad">{form.problem}</Notice>}
        {!readOnly && (
          <Group gap="xs">
            <Button type="submit" variant="filled" loading={form.busy}>
              Save settings
            </Button>
            {(edited || overtaken) && <Button onClick={() => adopt(stored)}>Discard changes</Button>}
          </Group>
        )}
      </Stack>
    </form>
  );
}

function Naming({ form, readOnly }: { form: Form<Settings>; readOnly: boolean }): ReactNode {
  const [custom, setCustom] = useState(false);
  const preset = custom ? undefined : presets.find(({ pattern }) => pattern === form.values.pattern);
  const choose = (label: string) => {
    const chosen = presets.find((one) => one.label === label);
    setCustom(!chosen);
    if (chosen) form.set({ pattern: chosen.pattern, description: chosen.description });
  };
  const plain = { readOnly, variant: readOnly ? "filled" : undefined };
  return (
    <Section title="Naming">
      <SimpleGrid cols={2}>
        <NativeSelect
          label="Names allowed"
          description="A preset, or a pattern of your own"
          data={[...presets.map(({ label }) => label), "Custom"]}
          disabled={readOnly}
          value={preset?.label ?? "Custom"}
          onChange={(event) => choose(event.target.value)}
        />
        <TextInput
          label="Pattern"
          description="In RE2 syntax. The whole name must match"
          spellCheck={false}
          {...plain}
          {...form.text("pattern")}
        />
      </SimpleGrid>
      <TextInput label="Description" description="Shown when a name is refused" {...plain} {...form.text("description")} />
    </Section>
  );
}
