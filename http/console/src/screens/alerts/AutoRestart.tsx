import { Button, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { matches, useSession } from "../../app/session";
import { openDialog } from "../../ui/dialogs";
import { plural } from "../../ui/format";
import { Loaded } from "../../ui/states";
import { type ConditionOf, conditionsOf, targetOf } from "./conditions";
import { ConditionTable } from "./ConditionTable";
import { restartId, type Setting } from "./model";
import { RestartDialog } from "./RestartDialog";
import { tidySpan } from "./spans";

type Rule = ConditionOf<"restart">;

const narrowness = (wildcard: string) => (wildcard.includes("*") ? wildcard.replaceAll("*", "").length : Number.MAX_SAFE_INTEGER);

/** The rules that match a connector, in the order in which the server prefers them. */
function rulesFor(setting: Setting, cluster: string, connector: string): Rule[] {
  return conditionsOf(setting)
    .filter((c) => c.kind === "restart")
    .filter(({ watches }) => matches(watches.cluster.toLowerCase(), cluster.toLowerCase()) && matches(watches.connector, connector))
    .sort(
      ({ watches: a }, { watches: b }) =>
        narrowness(b.connector) - narrowness(a.connector) || narrowness(b.cluster) - narrowness(a.cluster),
    );
}

function summary(setting: Setting, rules: Rule[], readOnly: boolean): string {
  const rule = rules.find(({ enabled }) => enabled);
  if (!setting.enabled) return "Auto-restart is switched off for every connector, among the built-in alert rules.";
  if (!rule) return "Off: Loupe neither restarts this connector’s failed tasks nor raises an alert for them.";
  const { attempts, gracePeriod } = rule.watches;
  const why = rules.length > 1 ? ` The rule for ${targetOf(rule)} applies, as the narrowest.` : "";
  if (readOnly) return `This environment is read-only, so Loupe raises an alert when a task fails, and restarts nothing.${why}`;
  if (attempts === 0) return `Loupe raises an alert when a task fails, and restarts nothing.${why}`;
  return `On: Loupe makes up to ${plural(attempts, "attempt")} to restart failed tasks, at least ${tidySpan(gracePeriod)} apart.${why}`;
}

/** A connector's restart rules. */
export function AutoRestart({ cluster, connector }: { cluster: string; connector: string }): ReactNode {
  const { can, readOnly } = useSession();
  const enabled = can("ViewAlertRules");
  const query = useGet("/api/v1/alert/settings/{id}", { path: { id: restartId } }, { enabled });
  if (!enabled) return null;
  return (
    <Loaded query={query}>
      {(setting) => {
        const rules = rulesFor(setting, cluster, connector);
        const hasOwn = rules.some(({ watches }) => watches.connector === connector);
        return (
          <Stack gap="sm" flex="none">
            <Group justify="space-between">
              <Text>{summary(setting, rules, readOnly)}</Text>
              {!hasOwn && can("ManageAlertRules") && can("ManageConnectors", cluster) && (
                <Button onClick={() => openDialog(<RestartDialog cluster={cluster} connector={connector} />)}>
                  {rules.length > 0 ? "Give it its own rule" : "Turn on auto-restart"}
                </Button>
              )}
            </Group>
            {rules.length > 0 && <ConditionTable label="Auto-restart rules" conditions={rules} maxHeight={200} empty={null} />}
          </Stack>
        );
      }}
    </Loaded>
  );
}
