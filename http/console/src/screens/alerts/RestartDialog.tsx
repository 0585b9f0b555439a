import { Group, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { ConditionDialog, NameInput } from "./ConditionDialog";
import type { ConditionOf, Restart } from "./conditions";
import { restartId } from "./model";
import { choiceRefusals, choicesOf } from "./RuleFields";
import { tidySpan } from "./spans";

interface Props {
  stored?: ConditionOf<"restart">;
  cluster?: string;
  connector?: string;
}

export function RestartDialog({ stored, cluster = "", connector = "*" }: Props): ReactNode {
  const clusters = itemsOf(useGet("/api/v1/connection/connections").data).filter(({ templateName }) => templateName === "KafkaConnect");
  const was = stored?.watches ?? { cluster, connector, attempts: 3, gracePeriod: "1m" };
  const form = useForm(
    { ...was, attempts: String(was.attempts), gracePeriod: tidySpan(was.gracePeriod), ...choicesOf(stored) },
    { ...choiceRefusals, attempts: /attempts/i, gracePeriod: /grace period/, cluster: /no Connect cluster/, connector: /one connector/ },
  );
  const conditionIn = (values: typeof form.values): Restart => {
    const { cluster, connector, gracePeriod } = values;
    const blank = (["cluster", "connector"] as const).find((field) => values[field].trim() === "");
    if (blank) throw new FieldError(blank, "Give a name, or * for any.");
    const attempts = integerIn(values, "attempts");
    if (attempts === undefined) throw new FieldError("attempts", "This must be a whole number.");
    return { cluster, connector, attempts, gracePeriod };
  };
  const spans = { gracePeriod: form.values.gracePeriod };
  return (
    <ConditionDialog id={restartId} noun="auto-restart rule" stored={stored} form={form} conditionIn={conditionIn} spans={spans}>
      <Group grow align="start">
        <NameInput
          data-autofocus={!cluster || undefined}
          label="Cluster"
          data={clusters.map(({ name }) => name)}
          {...form.value("cluster")}
        />
        <NameInput label="Connector" {...form.value("connector")} />
      </Group>
      <Group grow align="start">
        <TextInput
          data-autofocus
          label="Attempts"
          description="With 0, Loupe only alerts."
          inputMode="numeric"
          {...form.text("attempts")}
        />
        <TextInput label="Grace period" description="Longer than a task takes to fail." {...form.text("gracePeriod")} />
      </Group>
    </ConditionDialog>
  );
}
