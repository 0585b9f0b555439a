import { Button } from "@mantine/core";
import { Workflow } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { Page } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { ProcessorActions } from "./ProcessorActions";
import { type Processor, runnersText, State } from "./state";

// It brings the editor.
const NewProcessor = lazy(() => import("./NewProcessor"));

const textOf = (p: Processor) => [p.name, p.id, p.deploymentState, ...itemsOf(p.fromTopics), ...itemsOf(p.toTopics)].join(" ");

const columns: Column<Processor>[] = [
  { title: "Processor", value: (p) => p.name, cell: (p) => <a href={links.processor(p.name)}>{p.name}</a> },
  { title: "State", value: (p) => p.deploymentState, cell: (p) => <State of={p.deploymentState} />, width: 100 },
  { title: "Runners", value: (p) => p.runners, cell: runnersText, numeric: true, width: 96 },
  { title: "Read/s", value: (p) => p.throughput.read, numeric: true, width: 110 },
  { title: "Written/s", value: (p) => p.throughput.written, numeric: true, width: 110 },
  { title: "Lag", value: (p) => p.lag, numeric: true, width: 110 },
  { title: "Last error", value: (p) => p.lastError ?? "" },
  { title: "Actions", untitled: true, width: 48, cell: (p) => <ProcessorActions of={p} inRow /> },
];

export function ProcessorList(): ReactNode {
  const { can } = useSession();
  const query = useGet("/api/v1/streams");
  const all = itemsOf(query.data?.streams);
  const found = useSearch(all, textOf);
  const create = () =>
    openDialog(
      <Suspense>
        <NewProcessor />
      </Suspense>,
    );
  const none = (
    <Empty title="No processors" icon={Workflow}>
      A processor is SQL that keeps running, and writes its results to topics.
    </Empty>
  );
  const actions = can("ManageSQLProcessors") && (
    <Button variant="filled" onClick={create}>
      Create processor
    </Button>
  );
  return (
    <Page title="Processors" actions={actions}>
      <Loaded query={query}>
        {() => (
          <>
            <SearchBar noun="processor" shown={found.length} total={all.length} />
            <DataTable
              label="Processors"
              rows={found}
              columns={columns}
              rowKey={({ id }) => id}
              sort="Processor"
              sortParam="sort"
              empty={all.length > 0 ? <NoMatches /> : none}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
