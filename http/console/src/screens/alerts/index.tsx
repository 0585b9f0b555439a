import type { ReactNode } from "react";
import { useSession } from "../../app/session";
import { Page } from "../../ui/Page";
import { useTabs } from "../../ui/tabs";
import { Channels } from "./Channels";
import { Connections } from "./Connections";
import { Events } from "./Events";
import { Open } from "./Open";
import { Rules } from "./Rules";
import { Silences } from "./Silences";

export default function Alerts(): ReactNode {
  const { can } = useSession();
  const channels = (
    <>
      <Channels purpose="alert" />
      {can("ViewAuditLogs") && <Channels purpose="audit" />}
    </>
  );
  const { tabs, view } = useTabs(
    ["alerts"],
    [
      { id: "open", label: "Open", view: <Open /> },
      { id: "events", label: "Events", view: <Events /> },
      { id: "rules", label: "Rules", view: <Rules /> },
      { id: "silences", label: "Silences", view: <Silences /> },
      { id: "channels", label: "Channels", view: channels },
      { id: "connections", label: "Connections", view: <Connections /> },
    ],
  );
  return (
    <Page title="Alerts" tabs={tabs}>
      {view}
    </Page>
  );
}
