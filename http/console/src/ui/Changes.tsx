import { Table, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { asText, isObject } from "../api/json";
import classes from "./Changes.module.css";

/** Each value that is not an object, under its dotted path. */
function flatten(value: unknown, path = "", into = new Map<string, string>()): Map<string, string> {
  if (isObject(value)) {
    for (const [key, inner] of Object.entries(value)) flatten(inner, path ? `${path}.${key}` : key, into);
  } else if (value != null) {
    into.set(path || "value", value === "" ? '""' : asText(value));
  }
  return into;
}

function Side({ tone, text }: { tone: "bad" | "good"; text: string | undefined }): ReactNode {
  return (
    <Table.Td>
      {text === undefined ? (
        <span className="dimmed">not set</span>
      ) : (
        <span className={`mono ${classes.value}`} data-tone={tone}>
          {text}
        </span>
      )}
    </Table.Td>
  );
}

/** The fields in which two values differ. A side that does not exist is null. */
export function Changes({ before, after }: { before: unknown; after: unknown }): ReactNode {
  const [was, is] = [flatten(before), flatten(after)];
  const differing = [...new Set([...was.keys(), ...is.keys()])].filter((path) => was.get(path) !== is.get(path));
  if (differing.length === 0) return <Text c="dimmed">No field differs.</Text>;
  return (
    <Table layout="fixed" withTableBorder verticalSpacing={4} className={classes.changes} aria-label="Changes">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Field</Table.Th>
          {before != null && <Table.Th>Before</Table.Th>}
          {after != null && <Table.Th>After</Table.Th>}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {differing.map((path) => (
          <Table.Tr key={path}>
            <Table.Td className="mono">{path}</Table.Td>
            {before != null && <Side tone="bad" text={was.get(path)} />}
            {after != null && <Side tone="good" text={is.get(path)} />}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
