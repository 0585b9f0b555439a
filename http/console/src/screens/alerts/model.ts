import type { Int } from "../../api/json";
import type { Got, Item } from "../../api/types";
import type { Can } from "../../app/session";

export type Alert = Item<"/api/v1/alert/open">;
export type Setting = Got<"/api/v1/alert/settings/{id}">;
export type Channel = Got<"/api/v1/alert/channels/{id}">;
export type Purpose = "alert" | "audit";

// The settings that take conditions, and the heartbeat's.
export const lagId = 2000;
export const producedId = 5000;
export const restartId = 6000;
export const heartbeatId = 9000;

const processorIds: Int[] = [7000, 7001];

/** The least urgent first. */
export const severities = ["INFO", "LOW", "MEDIUM", "HIGH", "CRITICAL"];

export interface Subject {
  group?: string;
  topic?: string;
  processor?: string;
  connector?: [cluster: string, name: string];
}

function unescaped(cluster: string): string {
  try {
    return decodeURIComponent(cluster);
  } catch {
    return cluster; // a posted alert may say anything
  }
}

/** What an alert's instance names. */
export function subjectOf(alertId: Int, instance: string): Subject {
  if (alertId === lagId) {
    const [, group = instance, topic] = /^(.+) on ([\w.-]+)$/s.exec(instance) ?? [];
    return { group, topic };
  }
  if (alertId === restartId) {
    const [cluster = "", ...name] = instance.split("/");
    return { connector: [unescaped(cluster), name.join("/")] };
  }
  if (processorIds.includes(alertId)) return { processor: instance };
  return alertId >= 4000 && alertId <= producedId ? { topic: instance } : {};
}

/** Channels and connections serve the whole server, so only those who see all of it may change them. */
function seesEverything(can: Can): boolean {
  return can("ShowTopic", "*") && can("ViewConnectors", "*");
}

export function mayChangeSetting(can: Can, id: Int): boolean {
  const aboutConnect = id === 1002 || id === 3000 || id === restartId;
  return can("ManageAlertRules") && (aboutConnect ? seesEverything(can) : can("ShowTopic", "*"));
}

export function maySilence(can: Can, { alertId, labels }: Alert): boolean {
  const { topic, connector, processor } = subjectOf(alertId, labels.instance);
  return mayChangeSetting(can, alertId) || (can("ManageAlertRules") && Boolean(topic ?? connector ?? processor));
}

export function mayChangeChannels(can: Can, purpose: Purpose): boolean {
  return seesEverything(can) && (purpose === "alert" ? can("ManageAlertRules") : can("ManageConnections") && can("ViewAuditLogs"));
}

export function mayChangeConnections(can: Can): boolean {
  return seesEverything(can) && can("ManageConnections");
}
