import {
  Bell,
  Braces,
  Cable,
  Gauge,
  History,
  Layers,
  type LucideIcon,
  Network,
  Server,
  Settings,
  SquareTerminal,
  Users,
  Workflow,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { Can, Permission } from "./session";

export interface Screen {
  /** Its first step in the address. */
  id: string;
  label: string;
  icon: LucideIcon;
  /** Any one of these opens it. */
  needs: Permission[];
  View: ComponentType;
}

const screen = (
  id: string,
  label: string,
  icon: LucideIcon,
  needs: Permission[],
  load: () => Promise<{ default: ComponentType }>,
): Screen => ({ id, label, icon, needs, View: lazy(load) });

const screens = [
  screen("", "Overview", Gauge, [], () => import("../screens/overview")),
  screen("topics", "Topics", Layers, ["ShowTopic"], () => import("../screens/topics")),
  screen("sql", "SQL studio", SquareTerminal, ["QueryTopic"], () => import("../screens/sql")),
  screen("processors", "Processors", Workflow, ["ViewSQLProcessors"], () => import("../screens/processors")),
  screen("topology", "Topology", Network, ["ViewTopology"], () => import("../screens/topology")),
  screen("consumers", "Consumers", Users, ["ViewKafkaConsumers"], () => import("../screens/consumers")),
  screen("connectors", "Connectors", Cable, ["ViewConnectors"], () => import("../screens/connectors")),
  screen("schemas", "Schemas", Braces, ["ViewSchemaRegistry"], () => import("../screens/schemas")),
  screen("services", "Services", Server, ["ViewAlertRules", "ViewKafkaSettings", "ShowTopic"], () => import("../screens/services")),
  screen("alerts", "Alerts", Bell, ["ViewAlertRules"], () => import("../screens/alerts")),
  screen("audit", "Audit", History, ["ViewAuditLogs"], () => import("../screens/audit")),
  screen(
    "admin",
    "Admin",
    Settings,
    ["ViewKafkaSettings", "ViewQuotas", "ViewUsers", "ViewDataPolicies", "ViewLogs"],
    () => import("../screens/admin"),
  ),
];

export function screensFor(can: Can): Screen[] {
  return screens.filter(({ needs }) => needs.length === 0 || needs.some((permission) => can(permission)));
}
