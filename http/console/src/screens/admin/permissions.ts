import type { Item } from "../../api/types";

export type UserGroup = Item<"/api/v1/group">;

/** What each permission allows. A group may hold others, such as Lenses' older ones, and keeps them. */
export type Meanings = Record<string, string>;

export const namespacePermissions: Meanings = {
  ShowTopic: "Know that a topic exists",
  QueryTopic: "Read records",
  InsertData: "Write records",
  DeleteData: "Delete records",
  RequestTopicCreation: "Ask for a topic",
  CreateTopic: "Create topics, decide requests",
  ConfigureTopic: "Change configs, add partitions",
  DropTopic: "Delete topics",
  ViewTopicMetadata: "See formats, descriptions and tags",
  UpdateMetadata: "Change formats, descriptions and tags",
};

export const scopedPermissions: Meanings = {
  ViewKafkaConsumers: "See consumer groups and lag",
  ManageKafkaConsumers: "Reset offsets, delete groups",
  ViewConnectors: "See connectors",
  ManageConnectors: "Create, change and restart connectors",
  ViewSQLProcessors: "See processors, their SQL and logs",
  ManageSQLProcessors: "Create, pause, scale and delete processors",
  ViewSchemaRegistry: "See schemas",
  ManageSchemaRegistry: "Register and delete schemas",
  ViewTopology: "See the graph of what is visible",
};

export const adminPermissions: Meanings = {
  ViewKafkaSettings: "See topic settings, ACLs, quotas, brokers",
  ManageKafkaSettings: "Change topic settings, ACLs, quotas and brokers; stop others’ queries",
  ViewQuotas: "See the quotas alone",
  ViewAlertRules: "See alerts, channels and services",
  ManageAlertRules: "Change rules, silences and channels",
  ViewAuditLogs: "See the audit log, and follow changes live",
};

/** Admin permissions that only a group for all environments may have. */
export const serverPermissions: Meanings = {
  ViewUsers: "See users, groups and service accounts",
  ManageUsers: "Change accounts, and so gain any right",
  ViewLogs: "Read logs, if every name is visible too",
  ViewDataPolicies: "See what is masked",
  ManageDataPolicies: "Mask and unmask fields",
  ManageConnections: "Change the connections for alerts",
};

const lenses: Meanings = {
  ViewSchema: "Includes ViewTopicMetadata",
  UpdateSchema: "Includes UpdateMetadata",
  UpdateTablestore: "Includes UpdateMetadata",
  ManageTopology: "Includes ViewTopology",
};

const all = { ...namespacePermissions, ...scopedPermissions, ...adminPermissions, ...serverPermissions, ...lenses };

export function meaningOf(permission: string): string {
  return all[permission] ?? "Opens nothing in Loupe";
}
