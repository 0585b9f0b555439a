import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { href } from "../../app/location";
import { useSession } from "../../app/session";
import { Page } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { useTabs } from "../../ui/tabs";
import { AutoRestart } from "../alerts/AutoRestart";
import { History } from "../audit/History";
import type { At, ConnectorStatus } from "./connect";
import { ConnectorActions } from "./ConnectorActions";
import { ConnectorConfig } from "./ConnectorConfig";
import { Summary } from "./State";
import { Tasks } from "./Tasks";

export function Connector({ at }: { at: At }): ReactNode {
  const { can } = useSession();
  const query = useGet("/api/proxy-connect/{cluster}/connectors/{connector}/status", { path: at });
  const status = query.isSuccess ? (query.data as ConnectorStatus) : undefined;
  const { tabs, view } = useTabs(
    ["connectors", at.cluster, at.connector],
    [
      { id: "tasks", label: "Tasks", view: <Loaded query={query}>{(data) => <Tasks at={at} status={data as ConnectorStatus} />}</Loaded> },
      { id: "config", label: "Config", view: <ConnectorConfig at={at} /> },
      { id: "auto-restart", label: "Auto-restart", shown: can("ViewAlertRules"), view: <AutoRestart {...at} /> },
      { id: "history", label: "History", shown: can("ViewAuditLogs"), view: <History of={at} /> },
    ],
  );
  return (
    <Page
      title={at.connector}
      parent={{ label: "Connectors", href: href(["connectors"]) }}
      badges={status && <Summary of={status} />}
      actions={status && <ConnectorActions at={at} status={status} />}
      tabs={tabs}
    >
      {view}
    </Page>
  );
}
