const labels: Record<string, string> = {
  topics: "Topics",
  groups: "Consumer groups",
  connectors: "Connectors",
  processors: "Processors",
  schemas: "Schemas",
  acls: "ACLs",
  quotas: "Quotas",
  brokers: "Brokers",
  brokerConfigs: "Broker configs",
  cluster: "Cluster",
  formats: "Formats",
  notes: "Notes",
  topicRequests: "Topic requests",
  policy: "Topic policy",
  connectClusters: "Connect clusters",
  alerts: "Open alerts",
  rules: "Alert rules",
  silences: "Silences",
  channels: "Channels",
  connections: "Connections",
  users: "Users",
  userGroups: "User groups",
  dataPolicies: "Data policies",
};

/** What a state holds and a diff compares, as a select's options. */
export const kinds = Object.entries(labels).map(([value, label]) => ({ value, label }));

export function labelOf(kind: string): string {
  return kinds.find(({ value }) => value === kind)?.label ?? kind;
}
