import { Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { FormDialog } from "../../ui/dialogs";
import type { Form } from "../../ui/form";
import type { TopicPlan } from "./types";

interface Props<V> {
  title: string;
  verb: string;
  form: Form<V>;
  change: (values: V, dryRun: boolean) => Promise<unknown>;
  /** Puts the dry run into words. */
  explain: (plan: TopicPlan) => ReactNode;
  done: string;
  children: ReactNode;
}

/** A form whose first submission is a dry run. Editing it asks for another. */
export function PreviewDialog<V>({ verb, form, change, explain, done, children, title }: Props<V>): ReactNode {
  const [preview, setPreview] = useState<{ of: V; plan: TopicPlan }>();
  const plan = preview?.of === form.values ? preview.plan : undefined;
  const submit = async (values: V) => {
    const answer = await change(values, !plan);
    if (plan) return done;
    return setPreview({ of: values, plan: answer as TopicPlan });
  };
  const stayingOpen: Form<V> = { ...form, submit: async (run) => (await form.submit(run)) && plan !== undefined };
  return (
    <FormDialog title={title} verb={plan ? verb : "Preview"} form={stayingOpen} disabled={plan?.changes === false} onSubmit={submit}>
      {children}
      {plan && (plan.changes ? explain(plan) : <Text role="status">The topic is like this already.</Text>)}
    </FormDialog>
  );
}
