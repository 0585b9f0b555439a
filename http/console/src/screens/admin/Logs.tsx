import { SegmentedControl, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { useParam } from "../../app/location";
import { LogLines } from "../../ui/LogLines";

const logs = [
  { value: "info", label: "Server" },
  { value: "metrics", label: "Metrics" },
];

export function Logs(): ReactNode {
  const [log, setLog] = useParam("log", "info");
  const query = useGet("/api/logs/{log}", { path: { log } });
  return (
    <>
      <LogLines query={query} source="Source">
        <SegmentedControl aria-label="Log" data={logs} value={log} onChange={setLog} />
      </LogLines>
      <Text c="dimmed">
        The last 1,000 lines since the server started, newest first. A value that reads [withheld] is in its standard error.
      </Text>
    </>
  );
}
