import type { ReactNode } from "react";
import { useSession } from "../../app/session";
import { Page } from "../../ui/Page";
import { useTabs } from "../../ui/tabs";
import { BrokerConfigs } from "./BrokerConfigs";
import { Brokers } from "./Brokers";
import { Nodes } from "./Nodes";
import { Partitions } from "./Partitions";
import { ReplacedCluster } from "./ReplacedCluster";

export default function Services(): ReactNode {
  const { can } = useSession();
  const { tabs, view } = useTabs(
    ["services"],
    [
      { id: "health", label: "Health", shown: can("ViewAlertRules"), view: <Nodes /> },
      { id: "partitions", label: "Partitions", shown: can("ShowTopic"), view: <Partitions /> },
      { id: "brokers", label: "Brokers", shown: can("ViewKafkaSettings"), view: <Brokers /> },
      { id: "configs", label: "Broker configs", shown: can("ViewKafkaSettings"), view: <BrokerConfigs /> },
    ],
  );
  return (
    <Page title="Services" tabs={tabs}>
      <ReplacedCluster />
      {view}
    </Page>
  );
}
