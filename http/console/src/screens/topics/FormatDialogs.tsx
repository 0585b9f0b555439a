import { Checkbox, NativeSelect, SimpleGrid, Text, Textarea } from "@mantine/core";
import type { ReactNode } from "react";
import { parseContent } from "../../api/json";
import { useApi } from "../../api/queries";
import type { Got } from "../../api/types";
import { useSession } from "../../app/session";
import { Changes } from "../../ui/Changes";
import { ConfirmDialog, FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";

export type Formats = Got<"/api/metadata/topics/{topic}">;

const writable = ["JSON", "STRING", "INT", "LONG", "BYTES", "AVRO", "PROTOBUF", "JSON_SCHEMA"];
const types = [...writable, "XML", "CSV"];
const keyTypes = [...types, ...["TW", "SW"].flatMap((window) => writable.map((inner) => `${window}[${inner}]`))];

/** A schema as its author wrote it. The API quotes Protobuf's once more. */
export function schemaText(formats: Formats, side: "key" | "value"): string {
  const schema = formats[`${side}Schema`] ?? "";
  return formats[`${side}Type`].includes("PROTOBUF") && schema.startsWith('"') ? (parseContent(schema) as string) : schema;
}

export function DeclareFormats({ formats }: { formats: Formats }): ReactNode {
  const api = useApi();
  const { can } = useSession();
  const { topicName, keyType, valueType, declared } = formats;
  const kept = (side: "key" | "value") => (declared ? schemaText(formats, side) : "");
  const form = useForm(
    { keyType, valueType, keySchema: kept("key"), valueSchema: kept("value"), register: false },
    { keySchema: /^The key's/, valueSchema: /^The value's/ },
  );
  const declare = async (values: typeof form.values) => {
    await api.post("/api/v1/metadata/topics", { body: { topicName, ...values } });
    return `Declared the formats of ${topicName}.`;
  };
  return (
    <FormDialog wide title={`Declare the formats of ${topicName}`} verb="Declare" form={form} onSubmit={declare}>
      <Text c="dimmed">Loupe then reads and writes the topic in these formats, and counts a record in any other as bad.</Text>
      <SimpleGrid cols={2} verticalSpacing="sm">
        <NativeSelect data-autofocus label="Key format" data={keyTypes} {...form.text("keyType")} />
        <NativeSelect label="Value format" data={types} {...form.text("valueType")} />
        <Textarea label="Key schema" placeholder="Optional" rows={8} classNames={{ input: "mono" }} {...form.text("keySchema")} />
        <Textarea label="Value schema" placeholder="Optional" rows={8} classNames={{ input: "mono" }} {...form.text("valueSchema")} />
      </SimpleGrid>
      {can("ManageSchemaRegistry") && <Checkbox label="Add the schemas to the registry too" {...form.check("register")} />}
    </FormDialog>
  );
}

export function Undeclare({ formats: { topicName: topic } }: { formats: Formats }): ReactNode {
  const api = useApi();
  return (
    <ConfirmDialog
      title={`Remove the declaration of ${topic}`}
      name={topic}
      verb="Remove declaration"
      dryRun={async () => {
        const { keyType, valueType, keySchema, valueSchema } = await api.get("/api/metadata/topics/{topic}", { path: { topic } });
        return <Changes before={{ keyType, valueType, keySchema, valueSchema }} after={null} />;
      }}
      onConfirm={async () => {
        await api.delete("/api/metadata/topics/{topic}", { path: { topic } });
        return `The formats of ${topic} are detected again.`;
      }}
    >
      Loupe will detect the formats from the records. The registry is left as it is.
    </ConfirmDialog>
  );
}
