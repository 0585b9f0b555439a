import { Autocomplete, NativeSelect, SimpleGrid, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi, useGet } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { matches, useSession } from "../../app/session";
import { ConfirmDialog, FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { count, words } from "../../ui/format";
import { Notice } from "../../ui/Status";
import { listed, Names, removedBy } from "./fields";

export type DataPolicy = Item<"/api/protection/policy">;

export function affectedBy({ impact }: DataPolicy): string[] {
  return itemsOf(impact.connectionEntities).flatMap(({ entities }) => entities ?? []);
}

function some(topics: string[]): string {
  return topics.length === 0
    ? "no topic at present"
    : `${listed(topics.slice(0, 8))}${topics.length > 8 ? ` and ${count(topics.length - 8)} more` : ""}`;
}

const modes = Object.entries({
  All: "*****",
  Email: "a*****@example.com",
  Initials: "A L",
  ...Object.fromEntries([1, 2, 3, 4].map((shown) => [`First-${shown}`, `${"1234".slice(0, shown)}*****`])),
  ...Object.fromEntries([1, 2, 3, 4].map((shown) => [`Last-${shown}`, `*****${"6789".slice(-shown)}`])),
  None: "masks nothing, only a label",
}).map(([value, example]) => ({ value, label: `${value}: ${example}` }));

const impacts = ["HIGH", "MEDIUM", "LOW"].map((value) => ({ value, label: words(value) }));

export function EditPolicy({ policy }: { policy?: DataPolicy }): ReactNode {
  const api = useApi();
  const categories = useGet("/api/protection/static/category");
  const topics = useGet("/api/topics", undefined, { enabled: useSession().can("ShowTopic") });
  const form = useForm(
    {
      name: policy?.name ?? "",
      fields: policy?.fields ?? [],
      obfuscation: policy?.obfuscation ?? "All",
      datasets: policy?.datasets ?? [],
      category: policy?.category ?? "",
      impactType: policy?.impactType ?? "HIGH",
    },
    { name: /needs a name|there is already/i, fields: /needs fields|is not a field/, datasets: /dataset/ },
  );
  const { datasets } = form.values;
  const matched = itemsOf(topics.data)
    .map(({ topicName }) => topicName)
    .filter((topic) => datasets.length === 0 || datasets.some((dataset) => matches(dataset, topic)));
  const save = async (body: typeof form.values) => {
    if (policy) await api.put("/api/protection/policy/{id}", { path: { id: policy.id }, body });
    else await api.post("/api/protection/policy", { body });
    return `${policy ? "Saved" : "Created"} ${body.name}.`;
  };
  return (
    <FormDialog title={policy ? `Edit ${policy.name}` : "Create data policy"} verb={policy ? "Save" : "Create"} form={form} onSubmit={save}>
      <TextInput data-autofocus label="Name" {...form.text("name")} />
      <Names
        label="Fields"
        description="A name at any depth, a path such as payer.iban, or _key, _value or _headers."
        {...form.value("fields")}
      />
      <NativeSelect label="Mode" data={modes} {...form.text("obfuscation")} />
      <Names
        label="Topics"
        description="Names in which * is any text, in every environment."
        placeholder={datasets.length === 0 ? "All topics" : undefined}
        {...form.value("datasets")}
      />
      <SimpleGrid cols={2} spacing="sm">
        <Autocomplete label="Category" placeholder="Optional" data={categories.data ?? []} {...form.value("category")} />
        <NativeSelect label="Impact" data={impacts} {...form.text("impactType")} />
      </SimpleGrid>
      {topics.data && (
        // Its height is fixed, or leaving the field above would move the button from under the click.
        <Text c="dimmed" h={40} lineClamp={2} title={some(matched)}>
          Saving ends any queries that are running on its topics. Here it affects {some(matched)}.
        </Text>
      )}
    </FormDialog>
  );
}

export function DeletePolicy({ policy: { id, name } }: { policy: DataPolicy }): ReactNode {
  const api = useApi();
  const dryRun = async () => {
    const gone = removedBy(await api.delete("/api/protection/policy/{id}", { path: { id }, query: { dryRun: true } }));
    return (
      <Notice tone="warn">
        This policy will no longer mask {listed(gone.fields)} in the topics {listed(gone.datasets)}, in any environment. Here that affects{" "}
        {some(affectedBy(gone))}.
      </Notice>
    );
  };
  const remove = async () => {
    await api.delete("/api/protection/policy/{id}", { path: { id } });
    return `Deleted ${name}.`;
  };
  return <ConfirmDialog title={`Delete ${name}`} name={name} verb="Delete policy" dryRun={dryRun} onConfirm={remove} />;
}
