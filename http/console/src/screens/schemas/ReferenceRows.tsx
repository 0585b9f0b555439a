import { ActionIcon, Autocomplete, Button, Group, Input, Stack, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { parseInteger } from "../../api/json";
import { useGet } from "../../api/queries";
import { FieldError } from "../../ui/form";
import type { Version } from "./registry";

export interface TypedReference {
  name: string;
  subject: string;
  version: string;
}

/** The field `references` as the registry wants it, without its blank rows. */
export function referencesIn(values: { references: TypedReference[] }): Version["references"] {
  return values.references
    .filter((row) => `${row.name}${row.subject}${row.version}`.trim() !== "")
    .map((row) => {
      const [name, subject, version] = [row.name.trim(), row.subject.trim(), parseInteger(row.version)];
      if (!name || !subject || version === undefined)
        throw new FieldError("references", "Each needs a name, a subject and a version number.");
      return { name, subject, version };
    });
}

interface Props {
  value: TypedReference[];
  error?: string;
  onChange: (value: TypedReference[]) => void;
}

export function ReferenceRows({ value: rows, error, onChange }: Props): ReactNode {
  const subjects = (useGet("/api/proxy-sr/subjects").data ?? []) as string[];
  const edit = (at: number, change: Partial<TypedReference>) =>
    onChange(rows.map((row, index) => (index === at ? { ...row, ...change } : row)));
  return (
    <Stack gap={6} align="flex-start" role="group" aria-label="References">
      {rows.length > 0 && <Input.Label labelElement="div">References: name, subject and version</Input.Label>}
      {rows.map(({ name, subject, version }, at) => (
        <Group key={at} gap={6} w="100%" wrap="nowrap">
          <TextInput
            flex={1}
            aria-label={`Name of reference ${at + 1}`}
            placeholder="Type or import, as the schema names it"
            value={name}
            onChange={(event) => edit(at, { name: event.target.value })}
          />
          <Autocomplete
            flex={1}
            limit={20}
            aria-label={`Subject of reference ${at + 1}`}
            placeholder="Subject"
            data={subjects}
            value={subject}
            onChange={(typed) => edit(at, { subject: typed })}
          />
          <TextInput
            w={80}
            inputMode="numeric"
            aria-label={`Version of reference ${at + 1}`}
            placeholder="Version"
            value={version}
            onChange={(event) => edit(at, { version: event.target.value })}
          />
          <ActionIcon aria-label={`Remove reference ${at + 1}`} onClick={() => onChange(rows.filter((_, index) => index !== at))}>
            <X size={14} />
          </ActionIcon>
        </Group>
      ))}
      <Button leftSection={<Plus size={14} aria-hidden />} onClick={() => onChange([...rows, { name: "", subject: "", version: "" }])}>
        Add reference
      </Button>
      {error && <Input.Error role="alert">{error}</Input.Error>}
    </Stack>
  );
}
