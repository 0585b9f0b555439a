import { Button, Group, Stack, Table, Text, Title } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useLoad } from "../../api/queries";
import { setParams } from "../../app/location";
import { useSession } from "../../app/session";
import { openDialog } from "../../ui/dialogs";
import { bytes, count } from "../../ui/format";
import { Facts } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Notice } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { membersOf, textOf } from "../sql/content";
import { Detail, Part } from "../sql/Detail";
import { download } from "../sql/download";
import { collect, type Row } from "../sql/query";
import { contentOf, placeOf, type Side } from "./content";
import { Resend } from "./Resend";
import { select } from "./statements";

const noteOn = ({ json, size, isBytes }: Side) =>
  json === "null" && size === 0 ? undefined : `${bytes(size)}${isBytes ? ", in base64" : ""}`;

function Headers({ json }: { json: string }): ReactNode {
  const headers = [...(membersOf(json) ?? [])];
  return (
    <Stack gap={4}>
      <Title order={3}>Headers</Title>
      {headers.length === 0 ? (
        <Text c="dimmed">None</Text>
      ) : (
        <Table aria-label="Headers" layout="fixed" withTableBorder verticalSpacing={4} style={{ overflowWrap: "anywhere" }}>
          <Table.Tbody>
            {headers.map(([name, value]) => (
              <Table.Tr key={name}>
                <Table.Th scope="row" className="mono" w="35%">
                  {name}
                </Table.Th>
                <Table.Td className={value === "null" ? "mono dimmed" : "mono"}>{textOf(value)}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
    </Stack>
  );
}

function Shown({ row, onWritten }: { row: Row; onWritten: () => void }): ReactNode {
  const { can } = useSession();
  const { key, value, headers } = contentOf(row);
  const { topic, partition, offset, timestamp } = row;
  const json = `{"partition":${partition},"offset":${offset},"timestamp":${timestamp},"key":${key.json},"value":${value.json},"headers":${headers}}\n`;
  return (
    <>
      <Facts
        of={[
          ["Partition", partition],
          ["Offset", count(offset)],
          ["Time", <Time at={timestamp < 0 ? null : timestamp} />],
        ]}
      />
      <Group gap="xs">
        {can("InsertData") && <Button onClick={() => openDialog(<Resend row={row} onWritten={onWritten} />)}>Resend</Button>}
        <Button onClick={() => download(`${topic}-${partition}-${offset}.json`, json)}>Download</Button>
      </Group>
      {(key.isBytes || value.isBytes) && (
        <Notice tone="warn">Shown as bytes: the record does not fit its format or schema, or the topic is declared as BYTES.</Notice>
      )}
      <Part label="Key" json={key.json} note={noteOn(key)} absent="None" />
      <Part label="Value" json={value.json} note={noteOn(value)} absent={value.size === 0 ? "None: this is a tombstone." : "Null"} />
      <Headers json={headers} />
    </>
  );
}

interface Props {
  topic: string;
  /** As in the address: partition:offset. */
  place: string;
  rows: readonly Row[];
  onWritten: () => void;
}

/** A record of the list, which stays when the tail drops it; or one that a link names, which is read by itself. */
export function RecordDetail({ topic, place, rows, onWritten }: Props): ReactNode {
  const [listed] = useState(() => rows.find((row) => placeOf(row) === place));
  const query = useLoad(
    "/api/sql/data",
    { topic, place },
    async (api, signal) => {
      const [, partition, offset] = /^(\d+):(\d+)$/.exec(place) ?? [];
      if (!partition) return null;
      const sql = select({ topic, partition: BigInt(partition), conditions: [`_meta.offset = ${offset}`] });
      return (await collect(api, sql, signal)).rows[0] ?? null;
    },
    { enabled: !listed },
  );
  const show = (row: Row | null) =>
    row ? <Shown row={row} onWritten={onWritten} /> : <Empty title="No such record">It may have been deleted, or compacted away.</Empty>;
  return (
    <Detail title="Record" onClose={() => setParams({ record: undefined })}>
      {listed ? show(listed) : <Loaded query={query}>{show}</Loaded>}
    </Detail>
  );
}
