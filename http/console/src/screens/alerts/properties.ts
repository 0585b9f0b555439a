import { asText } from "../../api/json";
import type { Item } from "../../api/types";

export type Property = NonNullable<Item<"/api/v1/connection/connection-templates">["configuration"]>[number];
export type Stored = readonly { key: string; value: unknown }[];

/** What is typed, by field. A list has an item on each line. */
export type Typed = Record<string, string>;

export interface Template {
  name: string;
  configuration: Property[] | null;
}

/** How the server shows a secret. Sent back, it keeps the stored value. */
export const mask = "********";

/** Each template has its own fields, so that nothing typed for one service goes to another. */
export function fieldOf(template: Template, { key }: Property): string {
  return `${template.name}.${key}`;
}

const spellings: Record<string, string> = { url: "URL", https: "HTTPS", api: "API", id: "ID", creds: "credentials" };

/** Turns webhookUrl into "Webhook URL". */
export function labelOf({ key }: Property): string {
  const label = key
    .split(/-|(?=[A-Z])/)
    .map((word) => spellings[word.toLowerCase()] ?? word.toLowerCase())
    .join(" ");
  return label.charAt(0).toUpperCase() + label.slice(1);
}

// A channel keeps its keys and choices as they were spelt.
const squeezed = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");

export function typedOf(template: Template, stored: Stored): Typed {
  return Object.fromEntries(
    (template.configuration ?? []).map((property) => {
      const value = stored.find(({ key }) => squeezed(key) === squeezed(property.key))?.value ?? "";
      const text = [value].flat().map(asText).join("\n");
      return [fieldOf(template, property), property.enumValues?.find((choice) => squeezed(choice) === squeezed(text)) ?? text];
    }),
  );
}

/** Numbers and flags go as text, which the server reads and checks. */
export function propertiesIn(template: Template, typed: Typed): { key: string; value: string | string[] }[] {
  return (template.configuration ?? []).flatMap((property) => {
    const text = typed[fieldOf(template, property)] ?? "";
    return text.trim() === "" ? [] : [{ key: property.key, value: property.type.name === "Array" ? text.trim().split(/\r?\n/) : text }];
  });
}

/** The ways in which the server's refusals name each property. */
export function refusalsOf(template: Template): Record<string, RegExp> {
  return Object.fromEntries(
    (template.configuration ?? []).map((property) => {
      const { key } = property;
      return [
        fieldOf(template, property),
        new RegExp(`^(property )?${key}[ :,](?!has changed)|needs the property ${key}$|so ${key} must be given`, "i"),
      ];
    }),
  );
}

export const nameRefusal = /^name must|already exists|connection's name|belongs to a configured/i;
