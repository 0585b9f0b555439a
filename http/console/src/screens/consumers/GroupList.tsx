import { Button, Switch, Table, Text } from "@mantine/core";
import { Users } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useParam } from "../../app/location";
import { DataTable } from "../../ui/DataTable";
import { Dialog, openDialog } from "../../ui/dialogs";
import { Page } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded, Stale } from "../../ui/states";
import { Status } from "../../ui/Status";
import { idOf, useGroupColumns } from "./columns";
import { type Group, statuses, statusOf } from "./groups";

const textOf = (group: Group) => `${group.id} ${statusOf(group).label}`;

export function GroupList(): ReactNode {
  const query = useGet("/api/consumers");
  const all = itemsOf(query.data);
  const [inactive, setInactive] = useParam("inactive", "show");
  const wanted = useMemo(() => all.filter(({ active }) => inactive === "show" || active !== false), [all, inactive]);
  const found = useSearch(wanted, textOf);
  const columns = useGroupColumns();
  const none = (
    <Empty title="No consumer groups" icon={Users}>
      A group appears here when an application joins it or commits an offset.
    </Empty>
  );
  return (
    <Page title="Consumers" actions={<Button onClick={() => openDialog(<Meanings />)}>What the statuses mean</Button>}>
      <Loaded query={query}>
        {() => (
          <>
            <Stale of={all} />
            <SearchBar noun="group" shown={found.length} total={all.length}>
              <Switch
                label="Show inactive groups"
                checked={inactive === "show"}
                onChange={(event) => setInactive(event.target.checked ? "show" : "hide")}
              />
            </SearchBar>
            <DataTable
              label="Consumer groups"
              rows={found}
              columns={columns}
              rowKey={idOf}
              sort="-Status"
              sortParam="sort"
              empty={all.length > 0 ? <NoMatches /> : none}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Meanings(): ReactNode {
  return (
    <Dialog title="What the statuses mean">
      <Table aria-label="Statuses" mb="sm">
        <Table.Tbody>
          {Object.values(statuses).map(({ label, tone, meaning }) => (
            <Table.Tr key={label}>
              <Table.Th>
                <Status tone={tone}>{label}</Status>
              </Table.Th>
              <Table.Td>{meaning}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Text c="dimmed">
        A group has the status of its worst partition. Lag in seconds is how long the oldest unread record has waited, and ≥ marks a lower
        bound.
      </Text>
    </Dialog>
  );
}
