import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { useSession } from "../../app/session";
import { useAction } from "../../ui/action";
import { Code } from "../../ui/Code";
import { type Column, DataTable } from "../../ui/DataTable";
import { unknown, words } from "../../ui/format";
import { Facts, Section } from "../../ui/Page";
import { Empty } from "../../ui/states";
import type { At, ConnectorStatus, Task } from "./connect";
import { State } from "./State";

/** The innermost cause, which says more than the wrappers around it. */
function causeOf(trace = ""): string {
  const line = [...trace.matchAll(/^Caused by: (.*)/gm)].at(-1)?.[1] ?? trace.split("\n", 1).join("");
  return line.replace(/^([a-z0-9_]+\.)+(?=[A-Z])/, "");
}

/** Each trace once, with what failed that way, since tasks tend to fail together. */
function failuresOf({ connector, tasks }: ConnectorStatus): { title: string; trace: string }[] {
  const ids = new Map<string, number[]>();
  for (const { id, trace } of tasks) if (trace) ids.set(trace, [...(ids.get(trace) ?? []), id]);
  return [
    ...(connector.trace ? [{ title: "Why the connector failed", trace: connector.trace }] : []),
    ...[...ids].map(([trace, all]) => ({ title: `Why ${all.length > 1 ? "tasks" : "task"} ${all.join(", ")} failed`, trace })),
  ];
}

function RestartTask({ at, task }: { at: At; task: number }): ReactNode {
  const api = useApi();
  const { act, busy } = useAction(async () => {
    await api.post("/api/proxy-connect/{cluster}/connectors/{connector}/tasks/{task}/restart", { path: { ...at, task } });
    return `Restarted task ${task}.`;
  });
  return (
    <Button size="compact-xs" aria-label={`Restart task ${task}`} loading={busy} onClick={() => act()}>
      Restart
    </Button>
  );
}

export function Tasks({ at, status }: { at: At; status: ConnectorStatus }): ReactNode {
  const { can } = useSession();
  const columns: Column<Task>[] = [
    { title: "Task", width: 80, value: (task) => task.id },
    { title: "State", width: 130, value: (task) => task.state, cell: (task) => <State of={task.state} /> },
    { title: "Worker", width: 220, value: (task) => task.worker_id },
    { title: "Error", value: (task) => causeOf(task.trace) },
  ];
  if (can("ManageConnectors", at.cluster)) {
    columns.push({ title: "Restart", untitled: true, width: 96, cell: (task) => <RestartTask at={at} task={task.id} /> });
  }
  return (
    <>
      <Facts
        of={[
          ["Cluster", at.cluster],
          ["Type", status.type ? words(status.type) : unknown],
          ["Connector's own state", words(status.connector.state)],
          ["Worker", status.connector.worker_id ?? unknown],
        ]}
      />
      <DataTable
        label="Tasks"
        rows={status.tasks}
        columns={columns}
        rowKey={(task) => String(task.id)}
        sort="Task"
        sortParam="sort"
        maxHeight={360}
        empty={<Empty title="No tasks">A connector has none while it is starting or stopped, or if it finds no work.</Empty>}
      />
      {failuresOf(status).map(({ title, trace }) => (
        <Section key={title} title={title}>
          <Code label="Trace" maxHeight={320}>
            {trace}
          </Code>
        </Section>
      ))}
    </>
  );
}
