import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";

const operations: Record<string, string[]> = {
  Topic: ["Read", "Write", "Create", "Delete", "Alter", "Describe", "DescribeConfigs", "AlterConfigs", "All"],
  Group: ["Read", "Delete", "Describe", "DescribeConfigs", "AlterConfigs", "All"],
  Cluster: ["Describe", "Create", "Alter", "ClusterAction", "DescribeConfigs", "AlterConfigs", "IdempotentWrite", "All"],
  TransactionalId: ["Describe", "Write", "TwoPhaseCommit", "All"],
  DelegationToken: ["Describe", "All"],
  User: ["DescribeTokens", "CreateTokens", "All"],
};

const patterns = [
  { value: "Literal", label: "Literal: the whole name" },
  { value: "Prefixed", label: "Prefixed: names that start so" },
];

export function AddAcl(): ReactNode {
  const api = useApi();
  const form = useForm(
    {
      principal: "",
      permissionType: "Allow",
      operation: "Read",
      resourceType: "Topic",
      patternType: "Literal",
      resourceName: "",
      host: "",
    },
    { principal: /^principal/i, operation: /^operation/i, resourceName: /^resourceName|ShowTopic/i, host: /^host/i },
  );
  const { resourceType, operation } = form.values;
  const isCluster = resourceType === "Cluster";
  const chooseType = (type: string) => {
    const offered = operations[type] ?? [];
    form.set({ resourceType: type, operation: offered.includes(operation) ? operation : offered[0] });
  };
  const add = async (values: typeof form.values) => {
    await api.put("/api/acl", { body: isCluster ? { ...values, resourceName: "kafka-cluster", patternType: "Literal" } : values });
    return "Added the ACL.";
  };
  return (
    <FormDialog title="Add ACL" verb="Add" form={form} onSubmit={add}>
      <TextInput
        data-autofocus
        label="Principal"
        description="A type and a name, such as User:ann. User:* is everybody."
        {...form.text("principal")}
      />
      <SimpleGrid cols={3} spacing="sm">
        <NativeSelect
          label="Resource type"
          data={Object.keys(operations)}
          value={resourceType}
          onChange={(event) => chooseType(event.target.value)}
        />
        <NativeSelect label="Permission" data={["Allow", "Deny"]} {...form.text("permissionType")} />
        <NativeSelect label="Operation" data={operations[resourceType]} {...form.text("operation")} />
      </SimpleGrid>
      {isCluster ? (
        <TextInput label="Resource name" readOnly variant="filled" {...form.text("resourceName")} value="kafka-cluster" />
      ) : (
        <>
          <TextInput label="Resource name" description="A name, a prefix, or * alone for all." {...form.text("resourceName")} />
          <NativeSelect label="Pattern" data={patterns} {...form.text("patternType")} />
        </>
      )}
      <TextInput label="Host" placeholder="Any" description="The client’s address." {...form.text("host")} />
    </FormDialog>
  );
}
