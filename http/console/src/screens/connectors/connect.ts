import { useMemo } from "react";
import { asText, isObject, parseContent } from "../../api/json";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { FieldError } from "../../ui/form";

// The proxy passes on Connect's own bodies, which the OpenAPI document does not describe.

export type Config = Record<string, string>;

export interface Instance {
  state: string;
  worker_id?: string;
  trace?: string;
}

export interface Task extends Instance {
  id: number;
}

export interface ConnectorStatus {
  connector: Instance;
  tasks: Task[];
  type?: string;
}

export interface Plugin {
  class: string;
  type?: string;
  version?: string;
}

export interface ConfigPlan {
  keys: string[] | null;
}

/** Names a connector, as the routes' paths do. */
export interface At {
  cluster: string;
  connector: string;
}

export const shortClass = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

/** The Connect clusters that the user reaches. */
export function useClusters(): { query: ReturnType<typeof useGet<"/api/config">>; names: string[] } {
  const query = useGet("/api/config");
  return { query, names: useMemo(() => itemsOf(query.data?.["lenses.connect.clusters"]).map(({ name }) => name), [query.data]) };
}

/** The class first, and the rest by name, since Connect gives them in no order. */
export function ordered(config: Config): Config {
  const rank = (key: string) => (key === "connector.class" ? "" : key);
  return Object.fromEntries(Object.entries(config).sort(([a], [b]) => rank(a).localeCompare(rank(b), "en")));
}

/** Reads the field `config`: a JSON object, bare or in Connect's `{name, config}`. */
export function configIn(values: { config: string }): Config {
  let parsed: unknown;
  try {
    parsed = parseContent(values.config.trim());
  } catch (error) {
    throw new FieldError("config", `This is not JSON: ${(error as Error).message}`);
  }
  if (!isObject(parsed)) throw new FieldError("config", 'This must be a JSON object, such as {"tasks.max": 1}.');
  const entries = Object.entries(isObject(parsed.config) ? parsed.config : parsed);
  const nested = entries.find(([, value]) => value === null || isObject(value) || Array.isArray(value));
  if (nested) throw new FieldError("config", `The value of ${nested[0]} must be a string, a number, true or false.`);
  return Object.fromEntries(entries.map(([key, value]) => [key, asText(value)]));
}

/** Refusals that are about a config's content. */
export const aboutConfig = /config|mask|topic|class/i;
