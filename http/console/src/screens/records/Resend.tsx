import { Autocomplete, Checkbox, Text } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { useApi, useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { matches, useSession } from "../../app/session";
import { FormDialog } from "../../ui/dialogs";
import { FieldError, useForm } from "../../ui/form";
import { count } from "../../ui/format";
import { Notice } from "../../ui/Status";
import { membersOf } from "../sql/content";
import { collect, type Row } from "../sql/query";
import { canOn } from "../topics/types";
import { contentOf } from "./content";
import { copy } from "./statements";

/** Whether a data policy covers the record. Someone who may not list the policies has only its stars to go by. */
function useMasked(row: Row): boolean | undefined {
  const sees = useSession().can("ViewDataPolicies");
  const policies = useGet("/api/protection/policy", undefined, { enabled: sees });
  if (!sees || policies.isError) return row.value.includes("*****");
  if (policies.isPending) return undefined;
  return itemsOf(policies.data).some(
    ({ obfuscation, datasets }) => obfuscation !== "None" && datasets?.some((on) => matches(on, row.topic)),
  );
}

export function Resend({ row, onWritten }: { row: Row; onWritten: () => void }): ReactNode {
  const api = useApi();
  const { can } = useSession();
  const masked = useMasked(row);
  const topics = useGet("/api/v1/kafka/topics", undefined, { enabled: can("ShowTopic") }).data;
  const targets = useMemo(
    () => itemsOf(topics).flatMap((topic) => (canOn(topic, can)("InsertData") ? topic.topicName : [])),
    [topics, can],
  );
  const form = useForm(
    { target: can("InsertData", row.topic) ? row.topic : "", convert: false, accepted: false },
    { target: /does not exist|permission|may not|protected|read-only/i },
  );
  const same = form.values.target.trim() === row.topic;
  const converts = form.values.convert && !same;
  const { value } = contentOf(row);

  const send = async (values: typeof form.values) => {
    const target = values.target.trim();
    if (target === "") throw new FieldError("target", "Name a topic.");
    if (masked && !values.accepted) throw new FieldError("accepted", "Confirm this, or cancel.");
    const { rows } = await collect(api, copy(row, target, !masked && !converts));
    if (membersOf(rows[0]?.value ?? "")?.get("records") !== "1")
      throw new Error("Nothing was written: the record is no longer in its topic.");
    if (same) onWritten();
    return `Resent the record to ${target}.`;
  };

  return (
    <FormDialog title="Resend record" verb="Resend" form={form} onSubmit={send} disabled={masked === undefined}>
      <Text>
        Writes a copy of offset {count(row.offset)} in partition {row.partition}, with the time of writing.{" "}
        {same ? "It goes to the same partition." : "Its key chooses the partition."}
        {masked === false && !converts && " The key, value and headers keep their very bytes."}
      </Text>
      <Autocomplete data-autofocus label="To topic" data={targets} limit={20} openOnFocus={false} {...form.value("target")} />
      {masked === false && !same && (
        <Checkbox
          label="Convert to that topic's format"
          description="If its format is another, the copy is encoded anew and is not exact. Without this, its format is not checked."
          {...form.check("convert")}
        />
      )}
      {value.json === "null" && value.size === 0 && (
        <Notice tone="warn">This is a tombstone. On a compacted topic it deletes its key.</Notice>
      )}
      {masked && (
        <>
          <Notice tone="warn">
            This copy cannot be exact. A data policy covers {row.topic}, so masked fields are written with their masks, not as they are
            stored. On a compacted topic, that replaces the key's real value.
          </Notice>
          <Checkbox label="Write the masked values" {...form.check("accepted")} />
        </>
      )}
    </FormDialog>
  );
}
