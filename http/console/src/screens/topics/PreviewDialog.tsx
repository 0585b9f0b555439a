import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Form } from "../../ui/form";
import { ReviewDialog } from "../../ui/ReviewDialog";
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

/** A ReviewDialog for the routes that answer with a topic's plan. */
export function PreviewDialog<V>({ change, explain, done, ...dialog }: Props<V>): ReactNode {
  const review = async (values: V) => {
    const plan = (await change(values, true)) as TopicPlan;
    return plan.changes ? explain(plan) : <Text>The topic is like this already.</Text>;
  };
  return <ReviewDialog {...dialog} review={review} onSubmit={(values) => change(values, false).then(() => done)} />;
}
