import { Button } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import { openDialog } from "../../ui/dialogs";
import { Section } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { type Condition, conditionsOf, kindNames, targetOf, triggerOf } from "./conditions";
import { ConditionTable } from "./ConditionTable";
import { LagDialog } from "./LagDialog";
import { restartId, type Setting } from "./model";
import { ProducedDialog } from "./ProducedDialog";
import { RestartDialog } from "./RestartDialog";
import { useSettings } from "./settings";
import { SettingTable } from "./SettingTable";

const channelsIn = (rule: Setting | Condition) => itemsOf(rule.channels).map(({ name }) => name);
const textOfSetting = (s: Setting) => [s.id, s.description, ...channelsIn(s)].join(" ");
const textOfCondition = (c: Condition) => [kindNames[c.kind], targetOf(c), triggerOf(c), ...channelsIn(c)].join(" ");

export function Rules(): ReactNode {
  const { can } = useSession();
  const query = useSettings();
  const settings = itemsOf(query.data);
  const conditions = useMemo(() => settings.flatMap(conditionsOf), [settings]);
  const builtIn = useSearch(settings, textOfSetting);
  const custom = useSearch(conditions, textOfCondition);
  const hasConnect = settings.some(({ id, isAvailable }) => id === restartId && isAvailable);
  const add = can("ManageAlertRules") && (
    <>
      {hasConnect && can("ManageConnectors") && <Button onClick={() => openDialog(<RestartDialog />)}>Add auto-restart rule</Button>}
      {can("ShowTopic") && <Button onClick={() => openDialog(<ProducedDialog />)}>Add data rule</Button>}
      {can("ShowTopic") && can("ViewKafkaConsumers") && (
        <Button variant="filled" onClick={() => openDialog(<LagDialog />)}>
          Add lag rule
        </Button>
      )}
    </>
  );
  const none = <Empty title="No custom rules">They watch a group’s lag, the records that a topic gets, or a connector’s tasks.</Empty>;
  return (
    <Loaded query={query}>
      {() => (
        <>
          <SearchBar noun="rule" shown={builtIn.length + custom.length} total={settings.length + conditions.length} />
          <Section title="Custom rules" actions={add}>
            <ConditionTable
              label="Custom rules"
              mixed
              conditions={custom}
              maxHeight={420}
              sortParam="sort"
              empty={conditions.length > 0 ? <NoMatches /> : none}
            />
          </Section>
          <Section title="Built-in rules">
            <SettingTable settings={builtIn} />
          </Section>
        </>
      )}
    </Loaded>
  );
}
