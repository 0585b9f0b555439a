import type { ReactNode } from "react";
import { Page } from "../../ui/Page";
import { useTabs } from "../../ui/tabs";
import { Events } from "./Events";
import { Open } from "./Open";
import { Rules } from "./Rules";
import { Silences } from "./Silences";

export default function Alerts(): ReactNode {
  const { tabs, view } = useTabs(
    ["alerts"],
    [
      { id: "open", label: "Open", view: <Open /> },
      { id: "events", label: "Events", view: <Events /> },
      { id: "rules", label: "Rules", view: <Rules /> },
      { id: "silences", label: "Silences", view: <Silences /> },
    ],
  );
  return (
    <Page title="Alerts" tabs={tabs}>
      {view}
    </Page>
  );
}
