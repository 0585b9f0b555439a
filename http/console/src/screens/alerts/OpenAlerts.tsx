import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import { Empty, Loaded } from "../../ui/states";
import { AlertTable } from "./AlertTable";

export function NoAlerts(): ReactNode {
  return (
    <Empty title="No open alerts" icon={CircleCheck}>
      An alert stays here for as long as its rule finds trouble.
    </Empty>
  );
}

/** Every open alert that the user may see. */
export function OpenAlerts({ maxHeight }: { maxHeight?: number }): ReactNode {
  const enabled = useSession().can("ViewAlertRules");
  const query = useGet("/api/v1/alert/open", {}, { enabled });
  return (
    enabled && <Loaded query={query}>{(all) => <AlertTable alerts={itemsOf(all)} maxHeight={maxHeight} empty={<NoAlerts />} />}</Loaded>
  );
}
