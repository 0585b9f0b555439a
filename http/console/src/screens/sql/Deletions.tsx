import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { type Api, ApiError, reasonOf } from "../../api/client";
import { useApi } from "../../api/queries";
import { useSession } from "../../app/session";
import { Code } from "../../ui/Code";
import { ConfirmDialog } from "../../ui/dialogs";
import { plural } from "../../ui/format";
import { rangesOf } from "./query";
import { pieces, unitsIn } from "./text";

export interface Deletion {
  topic: string;
  statement: string;
  /** Whether it has a WHERE. */
  picks: boolean;
}

/** The statements of a script that destroy something, as the server's own parser reads it. */
export async function deletionsIn(api: Api, sql: string): Promise<Deletion[]> {
  if (!/delete|truncate|drop/i.test(sql)) return [];
  const marks = (await api.post("/api/v1/sql/presentation", { body: { sql } })).highlights ?? [];
  const at = unitsIn(sql);
  return marks.flatMap(({ type, text, start }, index) => {
    if (type !== "keyword" || !/^(delete|truncate|drop)$/i.test(text)) return [];
    const table = marks.find((mark, place) => place > index && mark.type === "table");
    if (!table) return [];
    const rest = pieces(sql.slice(at(table.end)));
    const tail = rest.slice(0, rest.includes(";") ? rest.indexOf(";") : undefined).join("");
    const end = at(table.end) + tail.length;
    return {
      topic: table.text.replace(/^([`'"])(.*)\1$/s, "$2"),
      statement: sql.slice(at(start), end).trim(),
      picks: marks.slice(index).some((mark) => mark.type === "keyword" && /^where$/i.test(mark.text) && at(mark.start) < end),
    };
  });
}

/** From Kafka itself, since the last sweep may be behind. */
async function holdings(api: Api, topic: string): Promise<string> {
  try {
    const { offsets, withheldOffsets } = await rangesOf(api, topic, [], "_meta.offset >= 0");
    const total = (offsets ?? []).reduce((sum, { min, max }) => sum + BigInt(max) - BigInt(min), BigInt(withheldOffsets));
    return total === 0n ? "It is empty at present." : `It holds up to ${plural(total === 1n ? 1 : total, "record")}.`;
  } catch (error) {
    return `Its records could not be counted. ${reasonOf(error)}`;
  }
}

/** SQL has no dry run, so this shows each statement with what its topic holds. */
export function ConfirmDeletions({ deletions, onConfirm }: { deletions: Deletion[]; onConfirm: () => void }): ReactNode {
  const api = useApi();
  const { can } = useSession();
  const topics = [...new Set(deletions.map(({ topic }) => topic))];
  const dryRun = async () => {
    const barred = topics.find((topic) => !can("DeleteData", topic));
    if (barred !== undefined) throw new ApiError(400, `You may not delete records of ${barred}.`);
    const held = await Promise.all(topics.map((topic) => holdings(api, topic)));
    return deletions.map(({ topic, statement, picks }, index) => (
      <Stack key={index} gap={4}>
        <Text>
          {picks ? "Deletes the records that meet the condition from" : "Deletes every record of"} <b>{topic}</b>.{" "}
          {held[topics.indexOf(topic)]}
        </Text>
        <Code label={`Statement ${index + 1}`} maxHeight={120}>
          {statement}
        </Code>
      </Stack>
    ));
  };
  return (
    <ConfirmDialog
      title="Delete records"
      name={topics.join(", ")}
      verb="Run and delete"
      dryRun={dryRun}
      onConfirm={() => Promise.resolve(onConfirm())}
    >
      This script deletes records, which cannot be undone.
    </ConfirmDialog>
  );
}
