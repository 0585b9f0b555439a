import { Button } from "@mantine/core";
import { lazy, type ReactNode, Suspense } from "react";
import { useSession } from "../../app/session";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { Status } from "../../ui/Status";
import { Ago } from "../../ui/Time";
import { About, Severity } from "./cells";
import { type Alert, maySilence, severities } from "./model";

const SilenceDialog = lazy(() => import("./SilenceDialog"));

const silence = (alert: Alert) =>
  openDialog(
    <Suspense>
      <SilenceDialog alertId={String(alert.alertId)} instance={alert.labels.instance} />
    </Suspense>,
  );

interface Props {
  alerts: readonly Alert[];
  empty: ReactNode;
  maxHeight?: number;
  sortParam?: string;
}

/** Open alerts, the most urgent first. */
export function AlertTable({ alerts, ...table }: Props): ReactNode {
  const { can } = useSession();
  const columns: Column<Alert>[] = [
    {
      title: "Severity",
      width: 100,
      value: (a) => severities.indexOf(a.labels.severity),
      cell: (a) => <Severity level={a.labels.severity} />,
    },
    {
      title: "About",
      width: 240,
      value: (a) => a.labels.instance,
      cell: (a) => <About alertId={a.alertId} instance={a.labels.instance} />,
    },
    { title: "Summary when raised", value: (a) => a.annotations.summary },
    { title: "Raised", width: 125, value: (a) => a.startsAt, cell: (a) => <Ago at={a.startsAt} /> },
    {
      title: "Silence",
      untitled: true,
      width: 100,
      cell: (a) =>
        a.silenced ? (
          <Status tone="quiet">Silenced</Status>
        ) : (
          maySilence(can, a) && (
            <Button size="compact-xs" aria-label={`Silence ${a.labels.instance}`} onClick={() => silence(a)}>
              Silence
            </Button>
          )
        ),
    },
  ];
  return (
    <DataTable
      label="Open alerts"
      rows={alerts}
      columns={columns}
      rowKey={(a, index) => a.id ?? String(index)}
      sort="-Severity"
      {...table}
    />
  );
}
