import { Button } from "@mantine/core";
import { lazy, type ReactNode, Suspense } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { href, useParam, usePath } from "../../app/location";
import { useSession } from "../../app/session";
import { openDialog } from "../../ui/dialogs";
import { count } from "../../ui/format";
import { Page } from "../../ui/Page";
import { Loading } from "../../ui/states";
import { NewTopic } from "./NewTopic";
import { Requests } from "./Requests";
import { TopicList } from "./TopicList";

const TopicPage = lazy(() => import("./TopicPage"));

export default function Topics(): ReactNode {
  const name = usePath().steps[1];
  if (name === undefined) return <Lists />;
  return (
    <Suspense fallback={<Loading />}>
      <TopicPage key={name} name={name} />
    </Suspense>
  );
}

function Lists(): ReactNode {
  const { can } = useSession();
  const requests = useParam("view")[0] === "requests";
  const pending = itemsOf(useGet("/api/v1/topic-requests", { query: { status: "pending" } }).data).length;
  return (
    <Page
      title="Topics"
      tabs={[
        { label: "All topics", href: href(["topics"]), current: !requests },
        {
          label: pending > 0 ? `Requests (${count(pending)} pending)` : "Requests",
          href: href(["topics"], { view: "requests" }),
          current: requests,
        },
      ]}
      actions={
        (can("CreateTopic") || can("RequestTopicCreation")) && (
          <Button variant="filled" onClick={() => openDialog(<NewTopic />)}>
            {can("CreateTopic") ? "Create topic" : "Request topic"}
          </Button>
        )
      }
    >
      {requests ? <Requests /> : <TopicList />}
    </Page>
  );
}
