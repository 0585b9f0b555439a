import { TextInput, type TextInputProps } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { ApiError, reasonOf } from "../../api/client";
import { localTime } from "../../ui/format";

interface Props extends Pick<TextInputProps, "label" | "placeholder" | "error" | "w"> {
  value: string;
  onCommit: (value: string) => void;
}

/** A field that counts on Enter or on leaving it, since half a name or half a time means nothing. */
export function CommitField({ value, onCommit, ...input }: Props): ReactNode {
  const [draft, setDraft] = useState<string>();
  const commit = () => {
    if (draft !== undefined && draft.trim() !== value) onCommit(draft.trim());
    setDraft(undefined);
  };
  return (
    <TextInput
      w={170}
      {...input}
      autoComplete="off"
      value={draft ?? value}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={commit}
      onKeyDown={(event) => event.key === "Enter" && commit()}
    />
  );
}

/** A time without a zone is local. The address gets it in UTC, so that a link means the same to everybody. */
function pointOf(text: string): string {
  if (!/^\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?$/.test(text)) return text;
  const date = new Date(text.replace(" ", "T"));
  return Number.isNaN(date.getTime()) ? text : date.toISOString();
}

function textOf(point: string): string {
  const fraction = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})Z$/.exec(point)?.[1];
  return fraction === undefined ? point : localTime(point) + (fraction === ".000" ? "" : fraction);
}

/** A point in the journal: a local time, or whatever else the API reads, such as "2h". */
export function MomentField({ value, onCommit, ...field }: Props): ReactNode {
  return <CommitField w={200} {...field} value={textOf(value)} onCommit={(text) => onCommit(pointOf(text))} />;
}

/** The server's refusal of a span, under the end that it names first. */
export function spanErrors(error: unknown): { from?: string; to?: string } | undefined {
  const end = error instanceof ApiError && [400, 422].includes(error.status) && /\b(from|to)\b/.exec(error.message)?.[1];
  return end ? { [end]: reasonOf(error) } : undefined;
}
