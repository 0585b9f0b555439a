import { Group, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { type Got, itemsOf } from "../../api/types";
import { useParam } from "../../app/location";
import { type Column, DataTable } from "../../ui/DataTable";
import { Section } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { useDebouncedValue } from "@mantine/hooks";
import { holderOf, holderText, type Limit, limits, limitText } from "./quota";

type Applied = Got<"/api/v1/quotas/effective">["limits"];

function columnsFor(applied: Applied): Column<Limit>[] {
  const cell =
    (show: (found: Applied[string], limit: Limit) => string, absent = "") =>
    (limit: Limit) => {
      const found = applied[limit.key];
      return found ? show(found, limit) : <span className="dimmed">{absent}</span>;
    };
  return [
    { title: "Limit", width: 140, cell: ({ label }) => label },
    { title: "On each broker", width: 180, cell: cell(({ value }, limit) => limitText(limit, value), "No limit") },
    { title: "From the quota for", cell: cell((found) => holderText(holderOf(found))) },
    {
      title: "Overrides",
      cell: cell(({ overrides }, limit) =>
        itemsOf(overrides)
          .map((one) => `${limitText(limit, one.value)} for ${holderText(holderOf(one))}`)
          .join("; "),
      ),
    },
  ];
}

export function EffectiveLimits(): ReactNode {
  const [user, setUser] = useParam("user");
  const [client, setClient] = useParam("client");
  const [[askedUser], [clientId]] = [useDebouncedValue(user.trim(), 200), useDebouncedValue(client.trim(), 200)];
  const query = useGet("/api/v1/quotas/effective", { query: { user: askedUser, clientId } }, { keepPrevious: true });
  return (
    <Section title="Which limits apply">
      <Text c="dimmed">Kafka settles each limit on its own, by the most specific quota that has it.</Text>
      <Group gap="sm" mb={4}>
        <TextInput w={280} label="To user" placeholder="ANONYMOUS" value={user} onChange={(event) => setUser(event.target.value)} />
        <TextInput
          w={280}
          label="With client id"
          placeholder="One that no quota names"
          value={client}
          onChange={(event) => setClient(event.target.value)}
        />
      </Group>
      <Loaded query={query}>
        {(answer) => (
          <DataTable<Limit>
            label="Limits that apply"
            rows={limits}
            columns={columnsFor(answer.limits)}
            rowKey={({ key }) => key}
            maxHeight={200}
            empty={null}
          />
        )}
      </Loaded>
    </Section>
  );
}
