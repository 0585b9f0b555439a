import type { Item } from "../../api/types";
import { count } from "../../ui/format";

export type Quota = Item<"/api/quotas">;

/** Whose quota it is. "*" is the default, and "" leaves that part out. */
export interface Holder {
  user: string;
  clientId: string;
}

export const limits = [
  { key: "producer_byte_rate", label: "Produce", unit: "B/s", meaning: "Bytes a second" },
  { key: "consumer_byte_rate", label: "Consume", unit: "B/s", meaning: "Bytes a second" },
  { key: "request_percentage", label: "Request time", unit: "%", meaning: "Per cent of one thread’s time" },
  { key: "controller_mutation_rate", label: "Mutations", unit: "/s", meaning: "Partitions created or deleted a second" },
] as const;

export type Limit = (typeof limits)[number];

/** Limits come as text, so that no digit is lost. */
export function limitText({ unit }: Limit, value: string): string {
  return `${/^\d+$/.test(value) ? count(BigInt(value)) : value} ${unit}`;
}

export function holderOf({ entityType, entityName, child = "" }: Pick<Quota, "entityType" | "entityName" | "child">): Holder {
  const name = entityType.endsWith("DEFAULT") ? "*" : entityName;
  return entityType.startsWith("CLIENT") ? { user: "", clientId: name } : { user: name, clientId: child };
}

export function holderText({ user, clientId }: Holder): string {
  const part = (noun: string, name: string) => (name === "*" ? `the default ${noun}` : name && `${noun} ${name}`);
  return [part("user", user), part("client", clientId)].filter(Boolean).join(" with ");
}

export function routeOf({
  user,
  clientId,
}: Holder): "/api/quotas/users/{user}/clients/{clientId}" | "/api/quotas/users/{user}" | "/api/quotas/clients/{clientId}" {
  // A browser resolves such a step, and the request would reach another quota.
  if ([user, clientId].some((name) => name === "." || name === "..")) throw new Error("A browser cannot address a name that is only dots.");
  if (user && clientId) return "/api/quotas/users/{user}/clients/{clientId}";
  return user ? "/api/quotas/users/{user}" : "/api/quotas/clients/{clientId}";
}
