import { SimpleGrid, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { count } from "../../ui/format";
import { Facts, Section } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { listed } from "./fields";
import { groupActions } from "./GroupDialogs";
import { meaningOf } from "./permissions";

const reach = (names: string[] | null) => (names?.includes("*") ? "All" : listed(names, "None"));

function Granted({ title, permissions }: { title: string; permissions: string[] | null }): ReactNode {
  return (
    <Section title={title}>
      {permissions?.length ? (
        <SimpleGrid type="container" cols={{ base: 2, "900px": 4 }} verticalSpacing={6}>
          {permissions.map((permission) => (
            <div key={permission}>
              <Text>{permission}</Text>
              <Text c="dimmed" fz={12}>
                {meaningOf(permission)}
              </Text>
            </div>
          ))}
        </SimpleGrid>
      ) : (
        <Text c="dimmed">None</Text>
      )}
    </Section>
  );
}

export function GroupDetails({ name }: { name: string }): ReactNode {
  const { can } = useSession();
  const query = useGet("/api/v1/group/{name}", { path: { name } });
  return (
    <Loaded query={query}>
      {(group) => (
        <>
          <Section title={`Group ${group.name}`} actions={can("ManageUsers") && <Actions actions={groupActions(group)} />}>
            {group.description && <Text>{group.description}</Text>}
            {group.builtIn && <Text c="dimmed">This group is built in and cannot be changed. A copy of it can.</Text>}
            <Facts
              of={[
                ["Environments", reach(group.environments)],
                ["Connect clusters", reach(group.connectClustersPermissions)],
                ["Users", count(group.userAccounts)],
                ["Service accounts", count(group.serviceAccounts)],
              ]}
            />
          </Section>
          {itemsOf(group.namespaces).length === 0 && <Granted title="On topics" permissions={null} />}
          {itemsOf(group.namespaces).map(({ wildcards, permissions }, at) => (
            <Granted
              key={at}
              title={wildcards?.includes("*") ? "On all topics" : `On the topics ${listed(wildcards)}`}
              permissions={permissions}
            />
          ))}
          <Granted title="Scoped permissions" permissions={group.scopedPermissions} />
          <Granted title="Admin permissions" permissions={group.adminPermissions} />
        </>
      )}
    </Loaded>
  );
}
