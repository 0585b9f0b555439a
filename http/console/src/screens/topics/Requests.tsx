import { Button, NativeSelect } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { useParam } from "../../app/location";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { words } from "../../ui/format";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { Status, type Tone } from "../../ui/Status";
import { Ago } from "../../ui/Time";
import { Approve, Reject, RequestDetails, Withdraw } from "./RequestDialogs";
import type { TopicRequest } from "./types";

const tones: Record<string, Tone> = { pending: "info", approved: "good", rejected: "bad", withdrawn: "quiet" };
const statuses = [{ value: "", label: "Any status" }, ...Object.keys(tones).map((value) => ({ value, label: words(value) }))];
const textOf = (request: TopicRequest) => `${request.topicName} ${request.requestedBy} ${request.description}`;

function Decisions({ request }: { request: TopicRequest }): ReactNode {
  const { user, can } = useSession();
  const { status, requestedBy, topicName } = request;
  const decides = status === "pending" && requestedBy !== user && can("CreateTopic", topicName);
  const withdraws = status === "pending" && requestedBy === user && can("RequestTopicCreation", topicName);
  const button = (verb: string, dialog: ReactNode) => (
    <Button size="compact-xs" mr={6} aria-label={`${verb} ${topicName}`} onClick={() => openDialog(dialog)}>
      {verb}
    </Button>
  );
  return (
    <>
      {decides && button("Approve", <Approve request={request} />)}
      {decides && button("Reject", <Reject request={request} />)}
      {withdraws && button("Withdraw", <Withdraw request={request} />)}
    </>
  );
}

const show = (request: TopicRequest) => openDialog(<RequestDetails request={request} />);

const columns: Column<TopicRequest>[] = [
  {
    title: "Topic",
    value: (r) => r.topicName,
    cell: (r) => (r.status === "approved" ? <a href={links.topic(r.topicName)}>{r.topicName}</a> : r.topicName),
  },
  {
    title: "Status",
    value: (r) => r.status,
    cell: (r) => <Status tone={tones[r.status] ?? "quiet"}>{words(r.status)}</Status>,
    width: 110,
  },
  { title: "Requested by", value: (r) => r.requestedBy, width: 130 },
  { title: "Requested", value: (r) => r.requestedAt, cell: (r) => <Ago at={r.requestedAt} />, width: 130 },
  { title: "Decided by", value: (r) => r.decidedBy, width: 120 },
  { title: "Note", cell: (r) => r.reason ?? r.description },
  { title: "Decide", untitled: true, cell: (r) => <Decisions request={r} />, width: 160 },
  {
    title: "More",
    untitled: true,
    cell: (r) => <Actions of={r.topicName} actions={[{ label: "Details", run: () => show(r) }]} />,
    width: 48,
  },
];

export function Requests(): ReactNode {
  const query = useGet("/api/v1/topic-requests");
  const [status, setStatus] = useParam("status");
  const all = itemsOf(query.data);
  const found = useSearch(
    useMemo(() => all.filter((request) => !status || request.status === status), [all, status]),
    textOf,
  );
  const none = <Empty title="No requests">Users who may not create a topic can ask for one, and their requests wait here.</Empty>;
  return (
    <Loaded query={query}>
      {() => (
        <>
          <SearchBar noun="request" shown={found.length} total={all.length}>
            <NativeSelect aria-label="Status" data={statuses} value={status} onChange={(event) => setStatus(event.target.value)} />
          </SearchBar>
          <DataTable
            label="Requests"
            rows={found}
            columns={columns}
            rowKey={(request) => request.id}
            sort="-Requested"
            sortParam="sort"
            onOpen={show}
            empty={all.length > 0 ? <NoMatches /> : none}
          />
        </>
      )}
    </Loaded>
  );
}
