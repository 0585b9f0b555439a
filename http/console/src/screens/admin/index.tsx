import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { type Permission, useSession } from "../../app/session";
import { Page } from "../../ui/Page";
import { Empty } from "../../ui/states";
import { useTabs } from "../../ui/tabs";
import { Acls } from "./Acls";
import { DataPolicies } from "./DataPolicies";
import { Groups } from "./Groups";
import { Logs } from "./Logs";
import { Quotas } from "./Quotas";
import { ServiceAccounts } from "./ServiceAccounts";
import { TopicSettings } from "./TopicSettings";
import { Users } from "./Users";

/** A line can name anything, so the server wants all of these on every name. */
const toReadLogs: Permission[] = ["ViewLogs", "ShowTopic", "ViewKafkaConsumers", "ViewConnectors"];

export default function Admin(): ReactNode {
  const { can } = useSession();
  const { tabs, view } = useTabs(
    ["admin"],
    [
      { id: "acls", label: "ACLs", view: <Acls />, shown: can("ViewKafkaSettings") },
      { id: "quotas", label: "Quotas", view: <Quotas />, shown: can("ViewQuotas") },
      { id: "topic-settings", label: "Topic settings", view: <TopicSettings />, shown: can("ViewKafkaSettings") },
      { id: "users", label: "Users", view: <Users />, shown: can("ViewUsers") },
      { id: "groups", label: "Groups", view: <Groups />, shown: can("ViewUsers") },
      { id: "service-accounts", label: "Service accounts", view: <ServiceAccounts />, shown: can("ViewUsers") },
      { id: "data-policies", label: "Data policies", view: <DataPolicies />, shown: can("ViewDataPolicies") },
      { id: "logs", label: "Logs", view: <Logs />, shown: toReadLogs.every((permission) => can(permission, "*")) },
    ],
  );
  return (
    <Page title="Admin" tabs={tabs.length > 0 ? tabs : undefined}>
      {view ?? (
        <Empty title="Nothing here is open to you" icon={Lock}>
          Reading the logs also takes the right to see every topic, consumer group and connector.
        </Empty>
      )}
    </Page>
  );
}
