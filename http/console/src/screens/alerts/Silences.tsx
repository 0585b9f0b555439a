import { Button } from "@mantine/core";
import { BellOff } from "lucide-react";
import type { ReactNode } from "react";
import { useApi, useGet } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import { useAction } from "../../ui/action";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { Ago } from "../../ui/Time";
import { useSettings } from "./settings";
import SilenceDialog from "./SilenceDialog";

type Silence = Item<"/api/v1/alert/silences">;
const textOf = (s: Silence) => [s.instance, s.reason, s.createdBy].join(" ");

function Lift({ silence, name }: { silence: Silence; name: string }): ReactNode {
  const api = useApi();
  const { act, busy } = useAction(async () => {
    await api.delete("/api/v1/alert/silences/{id}", { path: { id: silence.id } });
    return `Lifted the silence of ${name}.`;
  });
  return (
    <Button size="compact-xs" loading={busy} aria-label={`Lift the silence of ${name}`} onClick={() => act()}>
      Lift
    </Button>
  );
}

export function Silences(): ReactNode {
  const manages = useSession().can("ManageAlertRules");
  const settings = useSettings().data;
  const query = useGet("/api/v1/alert/silences");
  const all = itemsOf(query.data);
  const found = useSearch(all, textOf);
  const ruleOf = ({ alertId }: Silence) =>
    alertId ? (settings?.find(({ id }) => id === alertId)?.description ?? String(alertId)) : "Any rule";
  const columns: Column<Silence>[] = [
    { title: "Rule", value: ruleOf },
    { title: "About", value: (s) => s.instance ?? "Anything" },
    { title: "Reason", value: (s) => s.reason },
    { title: "By", width: 130, value: (s) => s.createdBy },
    { title: "Ends", width: 140, value: (s) => s.until, cell: (s) => <Ago at={s.until} /> },
    { title: "Actions", untitled: true, width: 70, cell: (s) => manages && <Lift silence={s} name={s.instance ?? ruleOf(s)} /> },
  ];
  const add = manages && (
    <Button variant="filled" onClick={() => openDialog(<SilenceDialog />)}>
      Add silence
    </Button>
  );
  const none = (
    <Empty title="No silences" icon={BellOff}>
      A silence keeps alerts from their channels for a time, as during maintenance.
    </Empty>
  );
  return (
    <Loaded query={query}>
      {() => (
        <>
          <SearchBar noun="silence" shown={found.length} total={all.length} actions={add} />
          <DataTable
            label="Silences"
            rows={found}
            columns={columns}
            rowKey={(s) => s.id}
            sort="Ends"
            sortParam="sort"
            empty={all.length > 0 ? <NoMatches /> : none}
          />
        </>
      )}
    </Loaded>
  );
}
