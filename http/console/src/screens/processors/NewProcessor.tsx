import { Checkbox, NativeSelect, SimpleGrid, Text, TextInput } from "@mantine/core";
import { type ReactNode, useRef } from "react";
import { ApiError, reasonOf } from "../../api/client";
import { useApi, useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { navigate } from "../../app/location";
import { integerIn, useForm } from "../../ui/form";
import { plural } from "../../ui/format";
import { ReviewDialog } from "../../ui/ReviewDialog";
import { Notice } from "../../ui/Status";
import { Editor, type EditorHandle } from "../sql/Editor";

const blank = { name: "", sql: "", runners: "1", appId: "", cluster: "", namespace: "", pipeline: "", paused: false };

// A mistake in the SQL begins with its line, and may hold any of these words.
const about = {
  name: /^(?!Line ).*(needs a name|without a slash|processor ".*" already exists)/i,
  runners: /^(?!Line ).*runners/,
  appId: /^(?!Line ).*(appId|is in use)/i,
};

export default function NewProcessor(): ReactNode {
  const api = useApi();
  const form = useForm(blank, about);
  const editor = useRef<EditorHandle>(null);
  const inKubernetes = useGet("/api/config").data?.["lenses.sql.execution.mode"] === "KUBERNETES";
  const targets = useGet("/api/v1/deployment/targets", {}, { enabled: inKubernetes });
  const clusters = itemsOf(targets.data?.kubernetes);
  const target = clusters.find(({ cluster }) => cluster === form.values.cluster) ?? clusters[0];
  const namespaces = itemsOf(target?.namespaces);
  const namespace = namespaces.includes(form.values.namespace) ? form.values.namespace : namespaces[0];

  const send = async (values: typeof blank, dryRun: boolean) => {
    const body = {
      name: values.name.trim(),
      sql: values.sql,
      runnerCount: integerIn(values, "runners"),
      appId: values.appId.trim(),
      paused: values.paused,
      ...(inKubernetes && { cluster: target?.cluster, namespace, pipeline: values.pipeline.trim() }),
    };
    return api.post("/api/v1/streams", { body, query: { dryRun } }).catch((error: unknown) => {
      if (error instanceof ApiError && error.place) editor.current?.goTo(error.place.line, error.place.column);
      throw error;
    });
  };
  const review = async (values: typeof blank) => {
    const plan = await send(values, true);
    const planned = typeof plan === "string" ? undefined : plan?.after;
    return (
      planned && (
        <>
          <Text>
            It will read {itemsOf(planned.fromTopics).join(", ")} and write {itemsOf(planned.toTopics).join(", ")}, with{" "}
            {plural(planned.runners, "runner")} and {plural(itemsOf(planned.internalTopics).length, "internal topic")}. Its SQL cannot be
            edited later.
          </Text>
          {itemsOf(planned.notes).map((note) => (
            <Notice key={note} tone="info">
              {reasonOf(note)}
            </Notice>
          ))}
        </>
      )
    );
  };
  const create = async (values: typeof blank) => {
    await send(values, false);
    navigate(links.processor(values.name.trim()));
    return `Created ${values.name.trim()}.`;
  };
  return (
    <ReviewDialog wide title="Create processor" verb="Create" form={form} review={review} onSubmit={create}>
      <TextInput data-autofocus autoComplete="off" label="Name" {...form.text("name")} />
      <Editor ref={editor} processor initial={form.values.sql} onChange={(sql) => form.set({ sql })} />
      <SimpleGrid cols={2}>
        <TextInput label="Runners" inputMode="numeric" description="With 0, only workers that you start run it" {...form.text("runners")} />
        <TextInput label="Consumer group" description="It must not exist yet" placeholder="The processor’s id" {...form.text("appId")} />
      </SimpleGrid>
      {targets.error && <Notice tone="warn">The clusters could not be loaded. {reasonOf(targets.error)}</Notice>}
      {inKubernetes && (
        <SimpleGrid cols={3}>
          <NativeSelect
            label="Cluster"
            data={clusters.map(({ cluster }) => cluster)}
            {...form.text("cluster")}
            value={target?.cluster ?? ""}
          />
          <NativeSelect label="Namespace" data={namespaces} {...form.text("namespace")} value={namespace ?? ""} />
          <TextInput label="Pipeline" placeholder="A label for its pods" {...form.text("pipeline")} />
        </SimpleGrid>
      )}
      <Checkbox label="Create it paused" {...form.check("paused")} />
    </ReviewDialog>
  );
}
