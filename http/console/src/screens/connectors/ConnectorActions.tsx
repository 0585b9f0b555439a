import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { stringify } from "../../api/json";
import { useApi } from "../../api/queries";
import { href, navigate } from "../../app/location";
import { useSession } from "../../app/session";
import { useAction } from "../../ui/action";
import { Actions } from "../../ui/Actions";
import { Code } from "../../ui/Code";
import { ConfirmDialog, openDialog } from "../../ui/dialogs";
import { plural } from "../../ui/format";
import { type At, type Config, type ConnectorStatus, ordered } from "./connect";

const route = "/api/proxy-connect/{cluster}/connectors/{connector}";

export function ConnectorActions({ at, status, inRow }: { at: At; status?: ConnectorStatus; inRow?: boolean }): ReactNode {
  const api = useApi();
  const { can } = useSession();
  const { act } = useAction((run: () => Promise<string>) => run());
  if (!can("ManageConnectors", at.cluster)) return null;

  const path = { cluster: at.cluster, connector: at.connector };
  const resting = status?.connector.state === "PAUSED" || status?.connector.state === "STOPPED";
  // Connect only takes the request, and the state follows.
  const ask = (verb: string, call: () => Promise<unknown>) => () =>
    act(() => call().then(() => `Asked Connect to ${verb} ${at.connector}.`));
  const restart = (onlyFailed: boolean) => () => api.post(`${route}/restart`, { path, query: { includeTasks: true, onlyFailed } });
  return (
    <Actions
      of={inRow ? at.connector : undefined}
      actions={[
        { label: "Pause", shown: !resting, run: ask("pause", () => api.put(`${route}/pause`, { path })) },
        { label: "Resume", shown: resting, run: ask("resume", () => api.put(`${route}/resume`, { path })) },
        {
          label: "Restart failed tasks",
          shown: Boolean(status?.tasks.some((task) => task.state === "FAILED")),
          run: ask("restart the failed tasks of", restart(true)),
        },
        { label: "Restart with all tasks", run: ask("restart", restart(false)) },
        { label: "Delete", danger: true, run: () => openDialog(<DeleteConnector at={path} leave={!inRow} />) },
      ]}
    />
  );
}

function DeleteConnector({ at, leave }: { at: At; leave: boolean }): ReactNode {
  const api = useApi();
  const losses = async () => {
    const { config, tasks } = (await api.get(route, { path: at })) as { config: Config; tasks: unknown[] };
    return (
      <>
        <Text>
          This stops {plural(tasks.length, "task")} on {at.cluster} and deletes the config below. Its topics and offsets stay. Loupe keeps
          no copy of its secrets.
        </Text>
        <Code label="Config" maxHeight={260}>
          {stringify(ordered(config), 2)}
        </Code>
      </>
    );
  };
  const remove = async () => {
    await api.delete(route, { path: at });
    if (leave) navigate(href(["connectors"]));
    return `Deleted ${at.connector}.`;
  };
  return <ConfirmDialog title={`Delete ${at.connector}`} name={at.connector} verb="Delete connector" dryRun={losses} onConfirm={remove} />;
}
