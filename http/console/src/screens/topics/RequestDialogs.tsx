import { Stack, Text, Textarea } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { Changes } from "../../ui/Changes";
import { Dialog, FormDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { words } from "../../ui/format";
import { Facts } from "../../ui/Page";
import { Time } from "../../ui/Time";
import type { TopicRequest } from "./types";

interface Props {
  request: TopicRequest;
}

function Asked({ request }: Props): ReactNode {
  return (
    <>
      <Facts
        of={[
          ["Requested by", request.requestedBy],
          ["Partitions", request.partitions ?? "The broker’s default"],
          ["Replicas", request.replication ?? "The broker’s default"],
        ]}
      />
      {request.description && <Text style={{ overflowWrap: "anywhere" }}>{request.description}</Text>}
      {Object.keys(request.configs ?? {}).length > 0 && <Changes before={null} after={request.configs} />}
    </>
  );
}

export function RequestDetails({ request }: Props): ReactNode {
  return (
    <Dialog title={`Request for ${request.topicName}`}>
      <Stack gap="sm">
        <Asked request={request} />
        {request.decidedBy && (
          <Text style={{ overflowWrap: "anywhere" }}>
            {words(request.status)} by {request.decidedBy} at <Time at={request.decidedAt} />
            {request.reason ? `: ${request.reason}` : "."}
          </Text>
        )}
      </Stack>
    </Dialog>
  );
}

export function Approve({ request }: Props): ReactNode {
  const api = useApi();
  const approve = async () => {
    await api.post("/api/v1/topic-requests/{id}/approve", { path: { id: request.id } });
    return `Approved and created ${request.topicName}.`;
  };
  return (
    <FormDialog title={`Approve ${request.topicName}`} verb="Approve and create" form={useForm({})} onSubmit={approve}>
      <Asked request={request} />
      <Text c="dimmed">The topic is created at once, in your name.</Text>
    </FormDialog>
  );
}

export function Reject({ request }: Props): ReactNode {
  const api = useApi();
  const form = useForm({ reason: "" }, { reason: /reason/ });
  const reject = async (body: typeof form.values) => {
    await api.post("/api/v1/topic-requests/{id}/reject", { path: { id: request.id }, body });
    return `Rejected the request for ${request.topicName}.`;
  };
  return (
    <FormDialog title={`Reject ${request.topicName}`} verb="Reject request" danger form={form} onSubmit={reject}>
      <Asked request={request} />
      <Textarea data-autofocus label="Reason" description={`${request.requestedBy} will see this.`} rows={3} {...form.text("reason")} />
    </FormDialog>
  );
}

export function Withdraw({ request }: Props): ReactNode {
  const api = useApi();
  const withdraw = async () => {
    await api.post("/api/v1/topic-requests/{id}/withdraw", { path: { id: request.id } });
    return `Withdrew the request for ${request.topicName}.`;
  };
  return (
    <FormDialog title={`Withdraw ${request.topicName}`} verb="Withdraw request" form={useForm({})} onSubmit={withdraw}>
      <Asked request={request} />
    </FormDialog>
  );
}
