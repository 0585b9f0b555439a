/**
 * What can change a route's answer: a kind of event, `moved` (a sweep found a new rate or lag), `swept` (a sweep
 * ended; for what Loupe observes without journalling it), or `any` event. The longest prefix counts.
 */
const causes: Record<string, string[]> = {
  "/api/acl": ["acl"],
  "/api/alerts": ["alert", "rule", "list"],
  "/api/audit": ["any"],
  "/api/auth": ["user", "usergroup"],
  "/api/configs": ["broker"],
  "/api/consumers": ["group", "offsets", "topic", "cluster", "moved"],
  "/api/logs": ["swept"],
  "/api/metadata": ["formats", "schema", "topic"],
  "/api/protection": ["datapolicy", "topic"],
  "/api/proxy-connect": ["connector", "alert", "swept"],
  "/api/proxy-sr": ["schema"],
  "/api/quotas": ["quota"],
  "/api/sql/queries": ["query"],
  "/api/topics": ["topic", "records", "formats", "dataset", "group", "offsets", "cluster", "moved"],
  "/api/v1/alert": ["alert", "rule", "silence", "channel", "connection", "list"],
  "/api/v1/alert/channels": ["alert", "channel", "connection", "swept"],
  "/api/v1/alert/open": ["alert", "silence", "swept"],
  "/api/v1/alert/silences": ["silence", "swept"],
  "/api/v1/audit": ["channel", "connection"],
  "/api/v1/audit/channels": ["channel", "connection", "swept"],
  "/api/v1/cluster": ["cluster", "broker", "alert"],
  "/api/v1/connection": ["connection"],
  "/api/v1/consumers": ["group", "offsets", "topic", "cluster", "moved"],
  "/api/v1/datasets": ["dataset", "topic", "schema", "formats"],
  "/api/v1/environments": ["cluster", "broker", "alert"],
  "/api/v1/group": ["usergroup", "user", "serviceaccount"],
  "/api/v1/journal": ["any"],
  "/api/v1/kafka/brokers": ["broker", "cluster", "topic", "alert", "swept"],
  "/api/v1/kafka/partitions": ["broker", "cluster", "topic", "alert", "swept"],
  "/api/v1/kafka/topic/policy": ["policy", "broker", "cluster"],
  "/api/v1/kafka/topics": ["topic", "records", "formats", "dataset", "group", "cluster", "moved"],
  "/api/v1/quotas": ["quota"],
  "/api/v1/samples": ["moved"],
  "/api/v1/serviceaccount": ["serviceaccount"],
  "/api/v1/services": ["broker", "cluster", "alert", "swept"],
  "/api/v1/streams": ["processor", "swept"],
  "/api/v1/topic-requests": ["proposal"],
  "/api/v1/topology": ["processor", "connector", "topic", "group", "offsets", "swept"],
  "/api/v1/user": ["user"],
};

const longestFirst = Object.entries(causes).sort(([a], [b]) => b.length - a.length);

export function causesOf(path: string): string[] {
  return longestFirst.find(([prefix]) => path.startsWith(prefix))?.[1] ?? [];
}
