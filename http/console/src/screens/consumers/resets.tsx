import { MultiSelect, NativeSelect, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi, useGet } from "../../api/queries";
import { ConfirmDialog, FormDialog, openDialog } from "../../ui/dialogs";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { count, localTime, plural } from "../../ui/format";
import { Notice } from "../../ui/Status";
import type { Partition } from "./groups";
import { moved, type Outcome, ResetPreview } from "./Moves";

const ends = [
  { value: "start", label: "The start: read everything again" },
  { value: "end", label: "The end: skip everything unread" },
];

/** Why a reset would be refused, for as long as the group has members. */
function useObstacle(id: string): ReactNode {
  const group = useGet("/api/v1/consumers/{group}", { path: { group: id } }).data;
  if (!group?.active) return null;
  return (
    <Notice tone="warn">
      This group is active. Kafka lets only a group’s members commit while it has any, so stop the application first. This dialog goes on
      when they have left.
    </Notice>
  );
}

/** Asks for the dry run while the form is open, so that a refusal lands beside its field, and then shows it. */
async function preview(id: string, target: string, reset: (dryRun: boolean) => Promise<Outcome>): Promise<void> {
  const plan = await reset(true);
  const confirm = async () => {
    const outcome = await reset(false);
    const overtaken = outcome.partitions?.some(({ note }) => note === "overtaken");
    return `Moved ${plural(moved(outcome).length, "partition")} of ${id}.${overtaken ? " Somebody else committed just afterwards." : ""}`;
  };
  openDialog(
    <ConfirmDialog
      wide
      title={`Reset ${id} to ${target}`}
      name={id}
      verb="Reset offsets"
      dryRun={() => Promise.resolve(<ResetPreview plan={plan} />)}
      onConfirm={confirm}
    >
      {target === "the end" && "Records that arrive before you confirm are skipped too."}
    </ConfirmDialog>,
  );
}

export function ResetGroup({ id, topics }: { id: string; topics: string[] }): ReactNode {
  const api = useApi();
  const obstacle = useObstacle(id);
  const form = useForm(
    { type: "start", time: localTime(Date.now() - 3_600_000).replace(" ", "T"), topics: [] as string[] },
    { topics: /name the topics|^topic /i, time: /^target /i },
  );
  const submit = ({ type, time, topics: chosen }: typeof form.values) => {
    const target = type === "timestamp" ? (new Date(time).toJSON() as string | null) : undefined;
    if (target === null) throw new FieldError("time", "Give a whole date and time.");
    const body = { type, target, topics: chosen.length > 0 ? chosen : undefined };
    return preview(id, target ? localTime(target) : `the ${type}`, (dryRun) =>
      api.put("/api/consumers/{group}/offsets", { path: { group: id }, query: { dryRun }, body }),
    );
  };
  return (
    <FormDialog title={`Reset ${id}`} verb="Preview" form={form} onSubmit={submit} disabled={Boolean(obstacle)}>
      {obstacle}
      <NativeSelect data-autofocus label="Move to" data={[...ends, { value: "timestamp", label: "A time" }]} {...form.text("type")} />
      {form.values.type === "timestamp" && (
        <TextInput
          type="datetime-local"
          step={1}
          label="Time"
          description={`The first record at or after it, in your time zone (${Intl.DateTimeFormat().resolvedOptions().timeZone})`}
          {...form.text("time")}
        />
      )}
      <MultiSelect
        label="Topics"
        placeholder={form.values.topics.length === 0 ? "All where the group has a commit" : undefined}
        searchable
        data={topics}
        {...form.value("topics")}
      />
    </FormDialog>
  );
}

export function ResetPartition({ id, at: { topic, partition, offset: commit, end } }: { id: string; at: Partition }): ReactNode {
  const api = useApi();
  const obstacle = useObstacle(id);
  const form = useForm({ type: "absolute", offset: "" }, { offset: /^offset /i });
  const submit = (values: typeof form.values) => {
    const { type } = values;
    const offset = type === "absolute" ? integerIn(values, "offset") : null;
    if (offset === undefined) throw new FieldError("offset", "Give the offset of the next record to read."); // the API would take 0
    return preview(id, offset === null ? `the ${type}` : `offset ${count(offset)}`, (dryRun) =>
      api.put("/api/consumers/{group}/offsets/topics/{topic}/partitions/{partition}", {
        path: { group: id, topic, partition },
        query: { dryRun },
        body: { type, offset: offset ?? undefined },
      }),
    );
  };
  return (
    <FormDialog title={`Reset ${topic} partition ${partition}`} verb="Preview" form={form} onSubmit={submit} disabled={Boolean(obstacle)}>
      {obstacle}
      <Text c="dimmed">
        {commit === null ? `${id} has no commit here` : `${id} is at ${count(commit)}`}, and the end is at {count(end)}.
      </Text>
      <NativeSelect label="Move to" data={[{ value: "absolute", label: "An offset" }, ...ends]} {...form.text("type")} />
      {form.values.type === "absolute" && (
        <TextInput data-autofocus label="Offset" description="The next record to read" inputMode="numeric" {...form.text("offset")} />
      )}
    </FormDialog>
  );
}
