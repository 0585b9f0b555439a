import { Button, Checkbox, NativeSelect } from "@mantine/core";
import { Cable, CloudOff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { links } from "../../app/links";
import { useParam } from "../../app/location";
import { useSession } from "../../app/session";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { unknown, words } from "../../ui/format";
import { Page } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded, Loading } from "../../ui/states";
import { Notice } from "../../ui/Status";
import { shortClass, useClusters } from "./connect";
import { ConnectorActions } from "./ConnectorActions";
import { CreateConnector } from "./CreateConnector";
import { Summary, summaryOf } from "./State";
import { type Row, useConnectors } from "./useConnectors";

const textOf = (row: Row) => `${row.connector} ${row.plugin}`;
const running = ({ status }: Row) => status?.tasks.filter((task) => task.state === "RUNNING").length;
const hasFailed = ({ status }: Row) => status && [status.connector, ...status.tasks].some(({ state }) => state === "FAILED");

const columns: Column<Row>[] = [
  {
    title: "Name",
    value: (row) => row.connector,
    cell: (row) => <a href={links.connector(row.cluster, row.connector)}>{row.connector}</a>,
  },
  {
    title: "State",
    width: 130,
    value: ({ status }) => status && summaryOf(status),
    cell: ({ status }) => (status ? <Summary of={status} /> : unknown),
  },
  { title: "Cluster", width: 140, value: (row) => row.cluster },
  { title: "Type", width: 90, value: ({ status }) => status?.type && words(status.type) },
  { title: "Plugin", value: (row) => shortClass(row.plugin) },
  {
    title: "Tasks running",
    width: 130,
    numeric: true,
    value: running,
    cell: (row) => (row.status ? `${running(row)} of ${row.status.tasks.length}` : unknown),
  },
  { title: "Actions", untitled: true, width: 48, cell: (row) => <ConnectorActions inRow at={row} status={row.status} /> },
];

export function ConnectorList(): ReactNode {
  const { can } = useSession();
  const { query, names } = useClusters();
  const managed = names.filter((name) => can("ManageConnectors", name));
  return (
    <Page
      title="Connectors"
      actions={
        managed.length > 0 && (
          <Button variant="filled" onClick={() => openDialog(<CreateConnector clusters={managed} />)}>
            Create connector
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {() =>
          names.length > 0 ? (
            <List clusters={names} />
          ) : (
            <Empty title="No Connect cluster" icon={Cable}>
              This environment has none that you can reach. To add one, list its workers under <span className="mono">connect</span> in
              Loupe's configuration.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function List({ clusters }: { clusters: string[] }): ReactNode {
  const { rows, down, waiting } = useConnectors(clusters);
  const [cluster, setCluster] = useParam("cluster");
  const [failed, setFailed] = useParam("failed");
  const chosen = useMemo(
    () => rows.filter((row) => (!cluster || row.cluster === cluster) && (!failed || hasFailed(row))),
    [rows, cluster, failed],
  );
  const found = useSearch(chosen, textOf);
  const notices = down.map((one) => (
    <Notice key={one.cluster} tone="bad">
      The connectors of {one.cluster} cannot be listed. {one.problem}
    </Notice>
  ));
  if (rows.length === 0 && (waiting || down.length === clusters.length)) {
    return (
      <>
        {notices}
        {waiting ? (
          <Loading />
        ) : (
          <Empty title="Connect is not answering" icon={CloudOff}>
            The connectors will appear here when it does.
          </Empty>
        )}
      </>
    );
  }
  return (
    <>
      {notices}
      {waiting && <Notice tone="quiet">Some clusters have not answered yet.</Notice>}
      <SearchBar noun="connector" shown={found.length} total={rows.length}>
        {(clusters.length > 1 || cluster) && (
          <NativeSelect
            aria-label="Cluster"
            data={[{ value: "", label: "All clusters" }, ...new Set([...clusters, cluster].filter(Boolean))]}
            value={cluster}
            onChange={(event) => setCluster(event.target.value)}
          />
        )}
        <Checkbox label="Only failed" checked={Boolean(failed)} onChange={(event) => setFailed(event.target.checked ? "true" : "")} />
      </SearchBar>
      <DataTable
        label="Connectors"
        rows={found}
        columns={columns}
        rowKey={(row) => `${row.cluster}/${row.connector}`}
        sort="Name"
        sortParam="sort"
        empty={
          rows.length > 0 ? (
            <NoMatches />
          ) : (
            <Empty title="No connectors" icon={Cable}>
              A connector copies records between Kafka and another system.
            </Empty>
          )
        }
      />
    </>
  );
}
