import { TagsInput, Textarea } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import type { Topic } from "./types";

export function EditDescription({ topic }: { topic: Topic }): ReactNode {
  const api = useApi();
  const form = useForm({ description: topic.description }, { description: /^The description/ });
  const save = async (body: typeof form.values) => {
    await api.put("/api/v1/datasets/kafka/{name}/description", { path: { name: topic.topicName }, body });
    return "Saved the description.";
  };
  return (
    <FormDialog title={`Describe ${topic.topicName}`} verb="Save" form={form} onSubmit={save}>
      <Textarea data-autofocus label="Description" rows={4} {...form.text("description")} />
    </FormDialog>
  );
}

export function EditTags({ topic }: { topic: Topic }): ReactNode {
  const api = useApi();
  const form = useForm({ tags: (topic.tags ?? []).map(({ name }) => name) }, { tags: /\btags?\b/i });
  const save = async ({ tags }: typeof form.values) => {
    await api.put("/api/v1/datasets/kafka/{name}/tags", {
      path: { name: topic.topicName },
      body: { tags: tags.map((name) => ({ name })) },
    });
    return "Saved the tags.";
  };
  return (
    <FormDialog title={`Tag ${topic.topicName}`} verb="Save" form={form} onSubmit={save}>
      <TagsInput data-autofocus label="Tags" description="Press Enter after each." {...form.value("tags")} />
    </FormDialog>
  );
}
