import { List, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { reasonOf } from "../../api/client";
import type { Int } from "../../api/json";
import { useApi } from "../../api/queries";
import { href, navigate } from "../../app/location";
import { ConfirmDialog, FormDialog, openDialog } from "../../ui/dialogs";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { count, plural } from "../../ui/format";
import { Notice } from "../../ui/Status";
import type { TopicPlan } from "./types";

const groupsNamed = 10;

function Loss({ plan }: { plan: TopicPlan }): ReactNode {
  const groups = plan.groups ?? [];
  const total = plan.records?.total ?? 0;
  return (
    <>
      {plan.problem && <Notice tone="warn">More may be lost than is shown. {reasonOf(plan.problem)}</Notice>}
      <Text>
        {total === 0 ? "No records were found to delete." : `Up to ${plural(total, "record")} will be deleted.`} This cannot be undone.
      </Text>
      {groups.length > 0 && (
        <List aria-label="Groups affected">
          {groups.slice(0, groupsNamed).map(({ id, active, unread }) => (
            <List.Item key={id}>
              The {active ? "active" : "inactive"} group <b>{id}</b>{" "}
              {unread === 0 ? "has read them all" : `has not read ${count(unread)} of them`}.
            </List.Item>
          ))}
          {groups.length > groupsNamed && <List.Item>And {plural(groups.length - groupsNamed, "more group")}.</List.Item>}
        </List>
      )}
    </>
  );
}

export function DeleteTopic({ topic }: { topic: string }): ReactNode {
  const api = useApi();
  const remove = (dryRun: boolean) => api.delete("/api/topics/{topic}", { path: { topic }, query: { dryRun } });
  return (
    <ConfirmDialog
      title={`Delete ${topic}`}
      name={topic}
      verb="Delete topic"
      dryRun={async () => <Loss plan={(await remove(true)) as TopicPlan} />}
      onConfirm={async () => {
        await remove(false);
        navigate(href(["topics"]));
        return `Deleted ${topic}.`;
      }}
    />
  );
}

interface RecordsProps {
  topic: string;
  partition: number;
  begin: Int | null;
  end: Int | null;
}

/** Asks for the offset, and then for confirmation. */
export function DeleteRecords({ topic, partition, begin, end }: RecordsProps): ReactNode {
  const api = useApi();
  const form = useForm({ offset: "" }, { offset: /^Offset/ });
  const preview = async (values: typeof form.values) => {
    const offset = integerIn(values, "offset");
    if (offset === undefined) throw new FieldError("offset", "Give the first offset to keep.");
    const remove = (dryRun: boolean) =>
      api.delete("/api/topics/{topic}/{partition}/{offset}", { path: { topic, partition, offset }, query: { dryRun } });
    const plan = (await remove(true)) as TopicPlan;
    openDialog(
      <ConfirmDialog
        title={`Delete records of ${topic}`}
        name={topic}
        verb="Delete records"
        dryRun={() => Promise.resolve(<Loss plan={plan} />)}
        onConfirm={async () => {
          await remove(false);
          return `Deleted the records of partition ${partition} below offset ${count(offset)}.`;
        }}
      >
        Partition {partition} will begin at offset {count(offset)}.
      </ConfirmDialog>,
    );
  };
  return (
    <FormDialog title={`Delete records of partition ${partition}`} verb="Preview" form={form} onSubmit={preview}>
      <TextInput
        data-autofocus
        autoComplete="off"
        inputMode="numeric"
        label="Delete below offset"
        description={`The record at this offset is kept. The partition spans ${count(begin)} to ${count(end)}.`}
        {...form.text("offset")}
      />
    </FormDialog>
  );
}
