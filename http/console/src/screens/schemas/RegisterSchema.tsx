import { Group, NativeSelect, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { navigate } from "../../app/location";
import { pretty } from "../../ui/Code";
import { CodeInput } from "../../ui/CodeInput";
import { FieldError, useForm } from "../../ui/form";
import { ReviewDialog } from "../../ui/ReviewDialog";
import { Notice } from "../../ui/Status";
import { ReferenceRows, referencesIn } from "./ReferenceRows";
import { formats, type Subject } from "./registry";
import { SchemaDiff } from "./SchemaDiff";

const route = "/api/proxy-sr/subjects/{subject}/versions";

/** Registers a new subject, or a version of `to` that starts from its newest. */
export function RegisterSchema({ to }: { to?: Subject }): ReactNode {
  const api = useApi();
  const newest = itemsOf(to?.versions).at(-1);
  const form = useForm(
    {
      subject: "",
      format: newest?.format ?? "AVRO",
      schema: pretty(newest?.schema ?? ""),
      references: itemsOf(newest?.references).map((one) => ({ ...one, version: String(one.version) })),
    },
    { references: /referenc|refers to/i, schema: /schema(?! ?registry)/i, subject: to ? undefined : /subject|namespace|permission/i },
  );
  const request = (values: typeof form.values) => ({
    path: { subject: to?.name ?? values.subject.trim() },
    body: { schema: values.schema.replace(/^\uFEFF/, ""), schemaType: values.format, references: referencesIn(values) },
  });

  const review = async (values: typeof form.values) => {
    const { path, body } = request(values);
    if (/^\.{0,2}$/.test(path.subject)) throw new FieldError("subject", "A subject needs a name, such as orders-value.");
    if (!to && ((await api.get("/api/proxy-sr/subjects")) as string[]).includes(path.subject)) {
      throw new FieldError("subject", "This subject exists. Register a version on its page.");
    }
    const plan = (await api.post(route, { path, body, query: { dryRun: true } })) as { registered: boolean; version?: number };
    if (plan.registered) throw new FieldError("schema", `The subject already has this schema, as version ${plan.version}.`);
    return (
      <>
        <Notice tone="good">
          {to ? "The registry's compatibility check passes." : `This will be the first version of ${path.subject}.`}
        </Notice>
        {newest && <SchemaDiff before={newest} after={{ ...body, format: values.format }} maxHeight={220} />}
      </>
    );
  };
  const register = async (values: typeof form.values) => {
    const input = request(values);
    const { id } = (await api.post(route, input)) as { id: number };
    navigate(links.subject(input.path.subject), { replace: Boolean(to) });
    return `Registered the schema with id ${id}.`;
  };

  return (
    <ReviewDialog
      wide
      title={to ? `Register a version of ${to.name}` : "Register subject"}
      verb="Register"
      form={form}
      review={review}
      onSubmit={register}
    >
      <Group align="flex-start">
        {!to && (
          <TextInput data-autofocus flex={1} label="Subject" placeholder="orders-value" autoComplete="off" {...form.text("subject")} />
        )}
        <NativeSelect
          w={180}
          label="Format"
          data={Object.entries(formats).map(([value, label]) => ({ value, label }))}
          {...form.text("format")}
        />
      </Group>
      <CodeInput data-autofocus={to ? true : undefined} label="Schema" {...form.text("schema")} />
      <ReferenceRows {...form.value("references")} />
    </ReviewDialog>
  );
}
