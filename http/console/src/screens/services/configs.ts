import type { Api } from "../../api/client";
import { asText, type Int } from "../../api/json";
import type { Plan } from "../../api/types";

/** A broker's id, or undefined for the defaults of all brokers. */
export type Scope = Int | undefined;

export type OverridesPlan = Plan<"put", "/api/configs/brokers">;

export interface BrokerConfig {
  key: string;
  /** Null if it is sensitive, or has no value. */
  value: string | null;
  source: "broker" | "default" | "static";
}

const [all, one] = ["/api/configs/brokers", "/api/configs/brokers/{id}"] as const;

export const nameOf = (id: Scope): string => (id === undefined ? "all brokers" : `broker ${id}`);

export async function loadConfigs(api: Api, id: Scope, signal: AbortSignal): Promise<BrokerConfig[]> {
  const read = async (overrides: boolean) => (id === undefined ? {} : await api.get(one, { path: { id }, query: { overrides }, signal }));
  const [defaults, own, effective] = await Promise.all([api.get(all, { signal }), read(true), read(false)]);
  return Object.entries<unknown>({ ...defaults, ...own, ...effective }).map(([key, value]) => ({
    key,
    value: value === null ? null : asText(value),
    source: Object.hasOwn(own, key) ? "broker" : Object.hasOwn(defaults, key) ? "default" : "static",
  }));
}

export function setConfig(api: Api, id: Scope, body: Record<string, string>, dryRun: boolean): Promise<unknown> {
  return id === undefined ? api.put(all, { query: { dryRun }, body }) : api.put(one, { path: { id }, query: { dryRun }, body });
}

export function removeConfig(api: Api, id: Scope, key: string, dryRun: boolean): Promise<unknown> {
  const input = { query: { dryRun }, body: [key] };
  return id === undefined ? api.delete(all, input) : api.delete(one, { ...input, path: { id } });
}
