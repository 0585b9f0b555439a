import { Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { href, navigate } from "../../app/location";
import { useSession } from "../../app/session";
import { useAction } from "../../ui/action";
import { Actions } from "../../ui/Actions";
import { Code } from "../../ui/Code";
import { ConfirmDialog, FormDialog, openDialog } from "../../ui/dialogs";
import { FieldError, integerIn, useForm } from "../../ui/form";
import { plural } from "../../ui/format";
import type { Processor } from "./state";

// Changes go by id, so that none reaches a newer processor of the same name.
const route = "/api/v1/streams/{id}";

export function ProcessorActions({ of, inRow }: { of: Processor; inRow?: boolean }): ReactNode {
  const api = useApi();
  const { can } = useSession();
  const { act } = useAction((run: () => Promise<string>) => run());
  if (!can("ManageSQLProcessors") || of.deploymentState === "DELETING") return null;

  const path = { id: of.id };
  const resting = of.paused || of.deploymentState === "FAILED";
  const change = (action: "stop" | "start", done: string) => () =>
    act(() => api.put(`${route}/${action}`, { path }).then(() => `${done} ${of.name}.`));
  return (
    <Actions
      of={inRow ? of.name : undefined}
      actions={[
        { label: "Pause", shown: !resting, run: change("stop", "Paused") },
        { label: "Resume", shown: resting, run: change("start", "Resumed") },
        { label: "Scale", run: () => openDialog(<Scale of={of} />) },
        { label: "Delete", danger: true, run: () => openDialog(<Delete of={of} leave={!inRow} />) },
      ]}
    />
  );
}

function Scale({ of }: { of: Processor }): ReactNode {
  const api = useApi();
  const form = useForm({ runners: String(of.runners) }, { runners: /runners/i });
  const scale = async (values: typeof form.values) => {
    const runners = integerIn(values, "runners");
    if (runners === undefined) throw new FieldError("runners", "Give a number.");
    await api.put(`${route}/scale/{runners}`, { path: { id: of.id, runners } });
    return `Scaled ${of.name} to ${plural(runners, "runner")}.`;
  };
  return (
    <FormDialog title={`Scale ${of.name}`} verb="Scale" form={form} onSubmit={scale}>
      <TextInput
        data-autofocus
        inputMode="numeric"
        label="Runners"
        description="They share the partitions. With 0, only workers that you start run it."
        {...form.text("runners")}
      />
    </FormDialog>
  );
}

function Delete({ of, leave }: { of: Processor; leave: boolean }): ReactNode {
  const api = useApi();
  const remove = (dryRun: boolean) => api.delete(route, { path: { id: of.id }, query: { dryRun } });
  const losses = async () => {
    await remove(true);
    return (
      <>
        <Text>
          This stops the runners, and deletes the group <span className="mono">{of.group}</span> with its offsets and{" "}
          {plural(itemsOf(of.internalTopics).length, "internal topic")}.
        </Text>
        <Text>The output is kept, in {itemsOf(of.toTopics).join(", ")}.</Text>
        <Code label="SQL" maxHeight={220}>
          {of.sql}
        </Code>
      </>
    );
  };
  const confirm = async () => {
    await remove(false);
    if (leave) navigate(href(["processors"]));
    return `Deleted ${of.name}.`;
  };
  return <ConfirmDialog title={`Delete ${of.name}`} name={of.name} verb="Delete processor" dryRun={losses} onConfirm={confirm} />;
}
