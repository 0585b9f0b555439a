import { href } from "./location";

/** The addresses that one screen needs of another. */
export const links = {
  topic: (name: string, ...tab: string[]) => href(["topics", name, ...tab]),
  group: (id: string, ...tab: string[]) => href(["consumers", id, ...tab]),
  connector: (cluster: string, name: string) => href(["connectors", cluster, name]),
  processor: (name: string) => href(["processors", name]),
  subject: (name: string) => href(["schemas", name]),
  query: (sql: string) => href(["sql"], { sql }),
  event: (seq: number | bigint) => href(["audit"], { seq: String(seq) }),
};
