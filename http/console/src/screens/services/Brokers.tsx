import { Group, Progress } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { reasonOf } from "../../api/client";
import { useGet } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { href, navigate } from "../../app/location";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { bytes, unknown } from "../../ui/format";
import { Section } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Notice, Status } from "../../ui/Status";
import { Decommission } from "./Decommission";
import { useClusterRights } from "./rights";

type Broker = Item<"/api/v1/kafka/brokers">;
type Disk = NonNullable<Broker["logDirs"]>[number] & { broker: number };

/** Unknown if it is less than the free space, as the demo's brokers report. */
const sizeOf = ({ totalBytes, usableBytes }: Disk) => (totalBytes !== null && totalBytes >= (usableBytes ?? 0) ? totalBytes : null);

function percentFull(disk: Disk): number | undefined {
  const [size, free] = [sizeOf(disk), disk.usableBytes];
  return size && free !== null ? Math.round(100 - (100 * Number(free)) / Number(size)) : undefined;
}

function Fullness({ of }: { of: Disk }): ReactNode {
  const percent = percentFull(of);
  if (percent === undefined) return unknown;
  return (
    <Group gap="xs" wrap="nowrap">
      <Progress aria-hidden w={100} value={percent} color={`var(--${percent >= 90 ? "bad" : percent >= 75 ? "warn" : "info"})`} />
      {percent}%
    </Group>
  );
}

const diskColumns: Column<Disk>[] = [
  { title: "Broker", width: 110, value: (disk) => disk.broker },
  { title: "Directory", value: (disk) => disk.path },
  { title: "Volume used", width: 180, value: percentFull, cell: (disk) => <Fullness of={disk} /> },
  { title: "Kafka's data", width: 120, numeric: true, value: (disk) => disk.usedBytes, cell: (disk) => bytes(disk.usedBytes) },
  { title: "Free", width: 120, numeric: true, value: (disk) => disk.usableBytes, cell: (disk) => bytes(disk.usableBytes) },
  { title: "Volume size", width: 120, numeric: true, value: sizeOf, cell: (disk) => bytes(sizeOf(disk)) },
];

export function Brokers(): ReactNode {
  const manages = useClusterRights().expects;
  const query = useGet("/api/v1/kafka/brokers");
  const brokers = itemsOf(query.data);
  const disks = useMemo(
    () => brokers.flatMap(({ id, logDirs }) => itemsOf(logDirs).map((dir): Disk => ({ ...dir, broker: id }))),
    [brokers],
  );
  const problems = [
    ...brokers.flatMap(({ id, problem }) => (problem ? [`Broker ${id}: ${reasonOf(problem)}`] : [])),
    ...disks.flatMap(({ broker, path, problem }) => (problem ? [`Broker ${broker}, ${path}: ${reasonOf(problem)}`] : [])),
  ];
  const columns: Column<Broker>[] = [
    { title: "Broker", width: 110, value: (broker) => broker.id },
    { title: "Address", value: ({ live, host, port }) => (live ? `${host}:${port}` : undefined) },
    { title: "Rack", width: 130, value: (broker) => broker.rack || undefined },
    {
      title: "Status",
      width: 110,
      value: ({ live }) => String(live),
      cell: ({ live }) => <Status tone={live ? "good" : "bad"}>{live ? "Live" : "Has left"}</Status>,
    },
    { title: "Leaders", width: 100, numeric: true, value: (broker) => broker.leaders },
    { title: "Replicas", width: 100, numeric: true, value: (broker) => broker.replicas },
    { title: "Size", width: 120, numeric: true, value: (broker) => broker.usedBytes, cell: (broker) => bytes(broker.usedBytes) },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: ({ id, live }) => (
        <Actions
          of={`broker ${id}`}
          actions={[
            { label: "Show configs", shown: live, run: () => navigate(href(["services", "configs"], { broker: String(id) })) },
            { label: "Decommission", danger: true, shown: !live && manages, run: () => openDialog(<Decommission id={id} />) },
          ]}
        />
      ),
    },
  ];
  return (
    <Loaded query={query}>
      {() => (
        <>
          {problems.length > 0 && (
            <Notice tone="warn">
              Some sizes are unknown.
              {problems.map((problem) => (
                <div key={problem}>{problem}</div>
              ))}
            </Notice>
          )}
          <DataTable
            label="Brokers"
            rows={brokers}
            columns={columns}
            rowKey={(broker) => String(broker.id)}
            sort="Broker"
            sortParam="sort"
            maxHeight={420}
            empty={<Empty title="No brokers" />}
          />
          <Section title="Disks">
            <DataTable
              label="Disks"
              rows={disks}
              columns={diskColumns}
              rowKey={(disk) => `${disk.broker}:${disk.path}`}
              sort="Broker"
              sortParam="disks"
              maxHeight={420}
              empty={<Empty title="No broker has described its disks" />}
            />
          </Section>
        </>
      )}
    </Loaded>
  );
}
