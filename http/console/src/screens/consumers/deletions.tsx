import { NativeSelect } from "@mantine/core";
import type { ReactNode } from "react";
import type { Api } from "../../api/client";
import { useApi } from "../../api/queries";
import { href, navigate } from "../../app/location";
import { ConfirmDialog, FormDialog, openDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { DeletionPreview } from "./Moves";

const consequence = "An application that comes back starts where its auto.offset.reset says.";

export function confirmDeleteGroup(api: Api, id: string): void {
  const remove = (dryRun: boolean) => api.delete("/api/consumers/{topic_or_group}", { path: { topic_or_group: id }, query: { dryRun } });
  openDialog(
    <ConfirmDialog
      title={`Delete ${id}`}
      name={id}
      verb="Delete group"
      dryRun={async () => <DeletionPreview plan={await remove(true)} />}
      onConfirm={async () => {
        await remove(false);
        navigate(href(["consumers"]));
        return `Deleted ${id}.`;
      }}
    >
      {consequence}
    </ConfirmDialog>,
  );
}

export function DeleteOffsets({ id, topics }: { id: string; topics: string[] }): ReactNode {
  const api = useApi();
  const form = useForm({ topic: topics[0] ?? "" }, { topic: /topic/i });
  const preview = async ({ topic }: typeof form.values) => {
    const remove = (dryRun: boolean) =>
      api.delete("/api/consumers/{group}/offsets/topics/{topic}", { path: { group: id, topic }, query: { dryRun } });
    const plan = await remove(true);
    openDialog(
      <ConfirmDialog
        title={`Delete the offsets of ${id} on ${topic}`}
        name={id}
        verb="Delete offsets"
        dryRun={() => Promise.resolve(<DeletionPreview plan={plan} />)}
        onConfirm={async () => {
          await remove(false);
          return `Deleted the offsets of ${id} on ${topic}.`;
        }}
      >
        {consequence}
      </ConfirmDialog>,
    );
  };
  return (
    <FormDialog title={`Delete offsets of ${id}`} verb="Preview" form={form} onSubmit={preview}>
      <NativeSelect data-autofocus label="Topic" data={topics} {...form.text("topic")} />
    </FormDialog>
  );
}
