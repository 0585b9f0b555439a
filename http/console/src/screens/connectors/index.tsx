import type { ReactNode } from "react";
import { usePlace } from "../../app/location";
import { Connector } from "./Connector";
import { ConnectorList } from "./ConnectorList";

export default function Connectors(): ReactNode {
  const [, cluster, connector] = usePlace().steps;
  if (cluster === undefined || connector === undefined) return <ConnectorList />;
  return <Connector key={`${cluster}/${connector}`} at={{ cluster, connector }} />;
}
