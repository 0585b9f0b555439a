import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { href } from "../../app/location";
import { useSession } from "../../app/session";
import { Loaded } from "../../ui/states";
import { Health, type Service, serviceNames } from "./health";
import classes from "./ServiceHealth.module.css";

function summaryOf({ status, nodes, stale, observedAt }: Service): string {
  if (status === "unconfigured") return "Not configured";
  if (observedAt === null) return "Not reached yet";
  if (stale) return "No recent answer";
  return `${itemsOf(nodes).filter((node) => node.status === "up").length} of ${itemsOf(nodes).length} up`;
}

/** A tile for each service. Compact, it leaves out those that are not configured, and links to the details. */
export function ServiceHealth({ compact }: { compact?: boolean }): ReactNode {
  const allowed = useSession().can("ViewAlertRules");
  const query = useGet("/api/v1/services", undefined, { enabled: allowed });
  if (!allowed) return null;
  return (
    <Loaded query={query}>
      {(services) => (
        <ul className={classes.services} aria-label="Service health">
          {serviceNames.map(([key, name]) => {
            const service = services[key];
            const configured = service.status !== "unconfigured";
            return (
              (configured || !compact) && (
                <li key={key}>
                  <div className={classes.head}>
                    {compact ? <a href={href(["services"])}>{name}</a> : name}
                    {configured && <Health of={service.status} />}
                  </div>
                  <span className="dimmed">{summaryOf(service)}</span>
                </li>
              )
            );
          })}
        </ul>
      )}
    </Loaded>
  );
}
