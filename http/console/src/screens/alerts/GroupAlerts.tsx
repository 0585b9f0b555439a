import { Button, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { matches, useSession } from "../../app/session";
import { openDialog } from "../../ui/dialogs";
import { plural } from "../../ui/format";
import { Empty, Loaded } from "../../ui/states";
import { AlertTable } from "./AlertTable";
import { conditionsOf } from "./conditions";
import { ConditionTable } from "./ConditionTable";
import { LagDialog } from "./LagDialog";
import { lagId, subjectOf } from "./model";
import { NoAlerts } from "./OpenAlerts";

/** A group's open alerts, and the lag rules that match it. */
export function GroupAlerts({ group, topics }: { group: string; topics: string[] }): ReactNode {
  const { can } = useSession();
  const enabled = can("ViewAlertRules");
  const open = useGet("/api/v1/alert/open", {}, { enabled });
  const setting = useGet("/api/v1/alert/settings/{id}", { path: { id: lagId } }, { enabled });
  if (!enabled) return null;
  const alerts = itemsOf(open.data).filter(
    ({ alertId, labels: { instance } }) => alertId === lagId && (instance === group || subjectOf(alertId, instance).group === group),
  );
  const reads = (wildcard: string) => topics.length === 0 || topics.some((topic) => matches(wildcard, topic));
  const rules = (setting.data ? conditionsOf(setting.data) : []).filter(
    (c) => c.kind === "lag" && matches(c.watches.group, group) && reads(c.watches.topic),
  );
  return (
    <Stack gap="sm" flex="none">
      <Loaded query={open}>{() => <AlertTable alerts={alerts} maxHeight={260} empty={<NoAlerts />} />}</Loaded>
      <Loaded query={setting}>
        {() => (
          <>
            <Group justify="space-between">
              <Text c="dimmed">{plural(rules.length, "lag rule matches", "lag rules match")} this group</Text>
              {can("ManageAlertRules") && (
                <Button onClick={() => openDialog(<LagDialog group={group} topics={topics} />)}>Add lag rule</Button>
              )}
            </Group>
            <ConditionTable
              label="Lag rules"
              conditions={rules}
              maxHeight={260}
              empty={<Empty title="No lag rules">Without one, no alert is raised when this group falls behind.</Empty>}
            />
          </>
        )}
      </Loaded>
    </Stack>
  );
}
