import type { ReactNode } from "react";
import type { Got } from "../../api/types";
import { words } from "../../ui/format";
import { Status, type Tone } from "../../ui/Status";

export type Services = Got<"/api/v1/services">;
export type Service = Services[keyof Services];

export const serviceNames: [keyof Services, string][] = [
  ["brokers", "Brokers"],
  ["schemaRegistry", "Schema registry"],
  ["connect", "Connect"],
  ["zookeeper", "ZooKeeper"],
  ["alertmanager", "Alertmanager"],
];

const tones: Record<string, Tone> = { up: "good", degraded: "warn", down: "bad" };

/** The status of a service or a node. */
export function Health({ of }: { of: string }): ReactNode {
  return <Status tone={tones[of] ?? "quiet"}>{words(of)}</Status>;
}
