import { createContext, useContext } from "react";
import type { Got } from "../api/types";

export type Permission =
  | `${"Show" | "Create" | "Configure" | "Drop" | "Query"}Topic`
  | `${"Insert" | "Delete"}Data`
  | `${"View" | "Manage"}${"KafkaConsumers" | "Connectors" | "SQLProcessors" | "SchemaRegistry" | "DataPolicies" | "Users" | "AlertRules" | "KafkaSettings"}`
  | `View${"TopicMetadata" | "Topology" | "Quotas" | "AuditLogs" | "Logs"}`
  | "RequestTopicCreation"
  | "UpdateMetadata"
  | "ManageConnections";

/** Whether the user has a permission on a topic or Connect cluster; with no name, on any; with "*", on all. */
export type Can = (permission: Permission, name?: string) => boolean;

export interface Session {
  user: string;
  /** Whether Loupe changes nothing in this environment's clusters. */
  readOnly: boolean;
  /** What the user may do here. In a read-only environment that is no change to Kafka, the registry or Connect. */
  can: Can;
  /** The same whether or not the environment is read-only, for what only Loupe keeps, such as the topic policy. */
  holds: Can;
}

export function matches(wildcard: string, name: string): boolean {
  const [first = "", ...middle] = wildcard.split("*");
  const last = middle.pop();
  if (last === undefined || !name.startsWith(first)) return name === wildcard;
  let at = first.length;
  for (const part of middle) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return name.slice(at).endsWith(last);
}

const changesKafka: Permission[] = [
  "CreateTopic",
  "RequestTopicCreation",
  "ConfigureTopic",
  "DropTopic",
  "InsertData",
  "DeleteData",
  "ManageKafkaConsumers",
  "ManageConnectors",
  "ManageSQLProcessors",
  "ManageSchemaRegistry",
  "ManageKafkaSettings",
];

export function sessionOf({ user, grants }: Got<"/api/auth">, readOnly: boolean): Session {
  const holds: Can = (permission, name) =>
    (grants ?? []).some(
      (grant) => grant.permissions?.includes(permission) && (name === undefined || grant.on?.some((on) => matches(on, name))),
    );
  return { user, readOnly, holds, can: (permission, name) => holds(permission, name) && !(readOnly && changesKafka.includes(permission)) };
}

export const SessionContext = createContext<Session>({ user: "", readOnly: false, can: () => false, holds: () => false });

export function useSession(): Session {
  return useContext(SessionContext);
}
