import type { ReactNode } from "react";
import { Page } from "../../ui/Page";
import { useTabs } from "../../ui/tabs";
import { Compare } from "./Compare";
import { EventDetail } from "./EventDetail";
import { Past } from "./Past";
import { Timeline } from "./Timeline";

export default function Audit(): ReactNode {
  const { tabs, view } = useTabs(
    ["audit"],
    [
      { id: "timeline", label: "Timeline", view: <Timeline /> },
      { id: "past", label: "As it was", view: <Past /> },
      { id: "compare", label: "Compare", view: <Compare /> },
    ],
  );
  return (
    <Page title="Audit" tabs={tabs}>
      {view}
      <EventDetail />
    </Page>
  );
}
