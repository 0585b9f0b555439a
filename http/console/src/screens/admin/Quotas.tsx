import { Gauge } from "lucide-react";
import type { ReactNode } from "react";
import { stringify } from "../../api/json";
import { useGet } from "../../api/queries";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import type { Column } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { Empty } from "../../ui/states";
import { Status } from "../../ui/Status";
import { EffectiveLimits } from "./EffectiveLimits";
import { Listing } from "./Listing";
import { holderOf, holderText, limits, limitText, type Quota } from "./quota";
import { RemoveQuota, SetQuota } from "./QuotaDialogs";

const textOf = (quota: Quota) => holderText(holderOf(quota));

function nameColumn(title: string, part: "user" | "clientId"): Column<Quota> {
  return {
    title,
    value: (quota) => holderOf(quota)[part] || undefined,
    cell(quota) {
      const name = holderOf(quota)[part];
      if (name === "*" && quota.url !== "") return <Status tone="quiet">Default</Status>;
      return name || <span className="dimmed">Any</span>;
    },
  };
}

const columns: Column<Quota>[] = [
  nameColumn("User", "user"),
  nameColumn("Client id", "clientId"),
  ...limits.map((limit): Column<Quota> => ({
    title: limit.label,
    numeric: true,
    width: 160,
    value: ({ properties }) => (limit.key in properties ? Number(properties[limit.key]) : undefined), // Kafka keeps doubles
    cell({ properties }) {
      const value = properties[limit.key];
      return value === undefined ? <span className="dimmed">Not set</span> : limitText(limit, value);
    },
  })),
];

export function Quotas(): ReactNode {
  const { can } = useSession();
  const query = useGet("/api/quotas");
  const menu = (quota: Quota) => {
    const shown = quota.isAuthorized && quota.url !== "";
    return (
      <Actions
        of={textOf(quota)}
        actions={[
          { label: "Edit", shown, run: () => openDialog(<SetQuota quota={quota} />) },
          { label: "Remove", shown, danger: true, run: () => openDialog(<RemoveQuota holder={holderOf(quota)} />) },
        ]}
      />
    );
  };
  return (
    <>
      <Listing
        label="Quotas"
        noun="quota"
        query={query}
        textOf={textOf}
        rowKey={({ entityType, entityName, child, url }) => stringify([entityType, entityName, child, url])}
        columns={columns}
        maxHeight={340}
        add={can("ManageKafkaSettings") && { label: "Set quota", dialog: <SetQuota /> }}
        menu={menu}
        empty={
          <Empty title="No quotas" icon={Gauge}>
            A quota limits what a user or a client may ask of each broker.
          </Empty>
        }
      />
      {query.data && <EffectiveLimits />}
    </>
  );
}
