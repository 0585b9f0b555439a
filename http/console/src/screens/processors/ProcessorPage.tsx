import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { href } from "../../app/location";
import { useSession } from "../../app/session";
import { Page } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { useTabs } from "../../ui/tabs";
import { History } from "../audit/History";
import { Surroundings } from "../topology/Surroundings";
import { ProcessorActions } from "./ProcessorActions";
import { ProcessorLogs } from "./ProcessorLogs";
import { type Processor, State } from "./state";
import { Summary } from "./Summary";

export function ProcessorPage({ name }: { name: string }): ReactNode {
  const { can } = useSession();
  const query = useGet("/api/v1/streams/{id}", { path: { id: name } });
  const processor = query.error ? undefined : query.data;
  const loaded = (view: (of: Processor) => ReactNode) => <Loaded query={query}>{view}</Loaded>;
  const { tabs, view } = useTabs(
    ["processors", name],
    [
      { id: "summary", label: "Summary", view: loaded((of) => <Summary of={of} />) },
      { id: "topology", label: "Topology", shown: can("ViewTopology"), view: loaded(({ id }) => <Surroundings of={`PROCESSOR-${id}`} />) },
      { id: "logs", label: "Logs", view: <ProcessorLogs id={name} /> },
      { id: "history", label: "History", shown: can("ViewAuditLogs"), view: <History of={{ processor: processor?.name ?? name }} /> },
    ],
  );
  return (
    <Page
      title={processor?.name ?? name}
      parent={{ label: "Processors", href: href(["processors"]) }}
      badges={processor && <State of={processor.deploymentState} />}
      actions={processor && <ProcessorActions of={processor} />}
      tabs={tabs}
    >
      {view}
    </Page>
  );
}
