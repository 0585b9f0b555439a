import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { itemsOf } from "../../api/types";
import { href } from "../../app/location";
import { useSession } from "../../app/session";
import { Page, Section } from "../../ui/Page";
import { Loaded, Stale } from "../../ui/states";
import { OpenAlerts } from "../alerts/OpenAlerts";
import { RecentChanges } from "../audit/RecentChanges";
import { ServiceHealth } from "../services/ServiceHealth";
import { useFacts } from "./facts";
import { Figures } from "./Figures";
import classes from "./overview.module.css";
import { Throughput } from "./Throughput";
import { Verdict } from "./Verdict";
import { WorstLag } from "./WorstLag";

export default function Overview(): ReactNode {
  const { can } = useSession();
  const facts = useFacts();
  const { cluster, topics, groups, alerts, services } = facts;
  const more = (screen: string, label: string) => <a href={href([screen])}>{label}</a>;
  const identity = cluster.data?.clusterId && (
    <Text c="dimmed">
      Cluster <span className="mono">{cluster.data.clusterId}</span>
    </Text>
  );
  return (
    <Page title="Overview" actions={identity}>
      <Verdict facts={facts} />
      <Stale of={itemsOf(topics?.data)} />
      {(topics ?? groups) && <Figures facts={facts} />}
      {alerts && (
        <Section title="Open alerts" actions={more("alerts", "All alerts")}>
          {alerts.isSuccess && itemsOf(alerts.data).length === 0 ? (
            <Text c="dimmed">No alert is open.</Text>
          ) : (
            <OpenAlerts maxHeight={146} />
          )}
        </Section>
      )}
      <div className={classes.columns}>
        <div className={classes.main}>
          {topics && (
            <Section title="Throughput" actions={more("topics", "All topics")}>
              <Loaded query={topics}>{(all) => <Throughput topics={itemsOf(all)} />}</Loaded>
            </Section>
          )}
          {groups && (
            <Section title="Worst lag" actions={more("consumers", "All groups")}>
              <Loaded query={groups}>{(all) => <WorstLag groups={itemsOf(all)} />}</Loaded>
            </Section>
          )}
        </div>
        <div className={classes.side}>
          {services && (
            <Section title="Services" actions={more("services", "All services")}>
              <ServiceHealth compact />
            </Section>
          )}
          {can("ViewAuditLogs") && (
            <Section title="Recent changes" actions={more("audit", "All changes")}>
              <RecentChanges limit={6} />
            </Section>
          )}
        </div>
      </div>
    </Page>
  );
}
