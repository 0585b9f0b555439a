import { MultiSelect, TagsInput, type TagsInputProps } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { href } from "../../app/location";

interface ListProps {
  value: string[];
  error?: string;
  onChange: (value: string[]) => void;
}

/** A list of names, in which letter case matters. A comma, Enter or leaving the field ends one. */
export function Names(props: TagsInputProps): ReactNode {
  // A refusal goes when typing begins. If it went on leaving the field, the button would move from under the click.
  const typing = (text: string) => text !== "" && props.error && props.onChange?.(props.value ?? []);
  return <TagsInput isDuplicate={(name, names) => names.includes(name)} onSearchChange={typing} {...props} />;
}

export function GroupsField(props: ListProps): ReactNode {
  const groups = useGet("/api/v1/group");
  return (
    <MultiSelect
      searchable
      label="Groups"
      description="A member has all that any of its groups gives."
      data={itemsOf(groups.data).map(({ name }) => name)}
      nothingFoundMessage={groups.error?.message ?? "No such group"}
      {...props}
    />
  );
}

export function groupHref(name: string): string {
  return href(["admin", "groups", name]);
}

export function GroupLinks({ names }: { names: string[] | null }): ReactNode {
  if (!names?.length) return <span className="dimmed">None</span>;
  return names.map((name, at) => (
    <span key={name}>
      {at > 0 && ", "}
      <a href={groupHref(name)}>{name}</a>
    </span>
  ));
}

export function listed(names: readonly string[] | null | undefined, none = ""): string {
  return names?.length ? names.join(", ") : none;
}

/** What a dry run says would be removed. */
export function removedBy<T>(plan: string | { before: T | null }): T {
  if (typeof plan === "string" || plan.before === null) throw new Error("The dry run found nothing to remove.");
  return plan.before;
}

/** The server's refusals of a new name for a user, a service account or a group. */
export const nameRefusal = /there is already|a name needs|keeps the name/i;
