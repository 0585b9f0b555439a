import { Autocomplete, type AutocompleteProps } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi, useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { FormDialog } from "../../ui/dialogs";
import type { Form } from "../../ui/form";
import { Notice } from "../../ui/Status";
import type { Condition, Lag, Produced, Restart } from "./conditions";
import { bodyOf, type Choices, RuleFields } from "./RuleFields";
import { withSpans } from "./spans";

interface Props<V> {
  /** Of its setting. */
  id: number;
  noun: string;
  stored?: Condition;
  form: Form<V> & Pick<Form<Choices>, "text" | "value">;
  conditionIn: (values: V) => Lag | Produced | Restart;
  /** What is typed in the condition's own durations, by field. */
  spans?: Record<string, string>;
  children: ReactNode;
}

/** Adds or replaces a condition, whose own fields are the children. */
export function ConditionDialog<V extends Choices>({ id, noun, stored, form, conditionIn, spans, children }: Props<V>): ReactNode {
  const api = useApi();
  const setting = useGet("/api/v1/alert/settings/{id}", { path: { id } }).data;
  const save = async (values: V) => {
    const body = { condition: conditionIn(values), ...bodyOf(values) };
    await withSpans<unknown>(
      { ...spans, hold: values.hold },
      stored
        ? api.put("/api/v1/alert/settings/{id}/conditions/{uuid}", { path: { id, uuid: stored.id }, body })
        : api.post("/api/v1/alert/settings/{id}/conditions", { path: { id }, body }),
    );
    return `${stored ? "Saved" : "Added"} the ${noun}.`;
  };
  return (
    <FormDialog title={`${stored ? "Edit" : "Add"} ${noun}`} verb={stored ? "Save" : "Add rule"} form={form} onSubmit={save}>
      {setting?.enabled === false && <Notice tone="warn">“{setting.description}” is switched off, so no rule of this kind applies.</Notice>}
      {children}
      <RuleFields form={form} under={setting} />
    </FormDialog>
  );
}

/** A name or a wildcard, with the names that exist as suggestions. */
export function NameInput(props: AutocompleteProps): ReactNode {
  return <Autocomplete description="A name, in which * is any text." limit={8} openOnFocus={false} {...props} />;
}

export function TopicInput(props: AutocompleteProps): ReactNode {
  const topics = useGet("/api/topics", {}, { enabled: !props.data });
  return <NameInput label="Topic" {...props} data={props.data ?? itemsOf(topics.data).map(({ topicName }) => topicName)} />;
}
