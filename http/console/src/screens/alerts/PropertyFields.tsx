import { Box, Button, Group, NativeSelect, Textarea, TextInput } from "@mantine/core";
import type { ChangeEvent, ReactNode } from "react";
import type { Form } from "../../ui/form";
import { fieldOf, labelOf, mask, type Property, type Template, type Typed } from "./properties";

const flags = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

interface FieldProps {
  property: Property;
  value: string;
  error?: string;
  set: (value: string) => void;
  /** The server holds a value that it does not show. */
  sealed: boolean;
  /** Hides a secret as it is typed. */
  discreet: boolean;
}

function Field({ property, value, error, set, sealed, discreet }: FieldProps): ReactNode {
  const { key, type, required, enumValues } = property;
  const list = type.name === "Array";
  const props = {
    label: labelOf(property),
    description: `${property.description}.${list ? " One to a line." : ""}`,
    required,
    error,
    autoComplete: "off",
    spellCheck: false,
    // The mask is never in the input, where it could become part of a new secret.
    value: sealed && value === mask ? "" : value,
    onChange: ({ target }: ChangeEvent<{ value: string }>) => set(sealed && target.value === "" ? mask : target.value),
  };
  const choices = type.name === "Boolean" ? flags : enumValues?.map((choice) => ({ value: choice, label: choice }));
  if (choices?.length) {
    const odd = value && !choices.some((choice) => choice.value === value) ? [value] : [];
    return <NativeSelect {...props} data={[{ value: "", label: "Not set" }, ...choices, ...odd]} />;
  }
  const kept = value === mask;
  const placeholder = !sealed ? undefined : kept ? "Stored, and kept unless you type a new one" : "Will be removed";
  const inputContainer = (input: ReactNode) => (
    <Group gap="xs" align="start" wrap="nowrap">
      <Box flex={1}>{input}</Box>
      {sealed && !required && (
        <Button mt={5} aria-label={`${kept ? "Remove" : "Keep"} the stored ${props.label}`} onClick={() => set(kept ? "" : mask)}>
          {kept ? "Remove" : "Keep"}
        </Button>
      )}
    </Group>
  );
  const text = { ...props, placeholder, inputContainer };
  if (list || key === "body") return <Textarea {...text} classNames={{ input: "mono" }} rows={list ? 2 : 5} resize="vertical" />;
  return discreet && type.name === "Secret" ? <TextInput {...text} type="password" autoComplete="new-password" /> : <TextInput {...text} />;
}

interface Props {
  template: Template;
  form: Form<Typed>;
  /** A connection's values as they were loaded. A channel has none, since its editors see its secrets. */
  secretsOf?: Typed;
}

/** A field for each property of a template. */
export function PropertyFields({ template, form, secretsOf }: Props): ReactNode {
  return template.configuration?.map((property) => {
    const field = fieldOf(template, property);
    return (
      <Field
        key={field}
        property={property}
        value={form.values[field] ?? ""}
        error={form.text(field).error}
        set={form.value(field).onChange}
        sealed={secretsOf?.[field] === mask}
        discreet={secretsOf !== undefined}
      />
    );
  });
}
