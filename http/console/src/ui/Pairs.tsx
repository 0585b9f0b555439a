import { ActionIcon, Autocomplete, Button, Group, Input, Stack, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FieldError } from "./form";

export interface Pair {
  key: string;
  value: string;
}

/** The rows of a form's field as an object. Blank rows are left out, and a missing or repeated key is refused. */
export function recordIn<K extends string>(values: Record<NoInfer<K>, Pair[]>, field: K): Record<string, string> {
  const record = new Map<string, string>();
  for (const pair of values[field]) {
    const key = pair.key.trim();
    if (key === "" && pair.value === "") continue;
    if (key === "") throw new FieldError(field, "Each value needs a key.");
    if (record.has(key)) throw new FieldError(field, `${key} is given twice.`);
    record.set(key, pair.value);
  }
  return Object.fromEntries(record);
}

interface Props {
  label: string;
  /** What one row is, as in "Add config" and "Key of config 1". */
  noun: string;
  /** Keys to suggest. */
  keys?: readonly string[];
  value: Pair[];
  error?: string;
  onChange: (value: Pair[]) => void;
}

/** Editable rows of a key and a value. It takes the props of `form.value(field)`. */
export function Pairs({ label, noun, keys = [], value: pairs, error, onChange }: Props): ReactNode {
  const [added, setAdded] = useState(false);
  const edit = (at: number, change: Partial<Pair>) => onChange(pairs.map((pair, index) => (index === at ? { ...pair, ...change } : pair)));
  const add = () => {
    setAdded(true);
    onChange([...pairs, { key: "", value: "" }]);
  };
  return (
    <div role="group" aria-label={label}>
      <Input.Label labelElement="div">{label}</Input.Label>
      <Stack gap={6} my={4} align="flex-start">
        {pairs.map(({ key, value }, at) => (
          <Group key={at} gap={6} w="100%" wrap="nowrap">
            <Autocomplete
              flex={1}
              autoFocus={added}
              aria-label={`Key of ${noun} ${at + 1}`}
              placeholder="Key"
              data={keys}
              value={key}
              onChange={(typed) => edit(at, { key: typed })}
            />
            <TextInput
              flex={1}
              autoComplete="off"
              aria-label={`Value of ${noun} ${at + 1}`}
              placeholder="Value"
              value={value}
              onChange={(event) => edit(at, { value: event.target.value })}
            />
            <ActionIcon aria-label={`Remove ${noun} ${at + 1}`} onClick={() => onChange(pairs.filter((_, index) => index !== at))}>
              <X size={14} />
            </ActionIcon>
          </Group>
        ))}
        <Button leftSection={<Plus size={14} aria-hidden />} onClick={add}>
          Add {noun}
        </Button>
      </Stack>
      {error && <Input.Error role="alert">{error}</Input.Error>}
    </div>
  );
}
