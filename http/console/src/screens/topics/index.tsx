import { Button, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi, useGet } from "../../api/queries";
import { type Item, itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { Changes } from "../../ui/Changes";
import { type Column, DataTable } from "../../ui/DataTable";
import { ConfirmDialog, FormDialog, openDialog } from "../../ui/dialogs";
import { integerIn, useForm } from "../../ui/form";
import { Page } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded, Stale } from "../../ui/states";

// STUB: an example of the kit
type Topic = Item<"/api/topics">;
const nameOf = (topic: Topic) => topic.topicName;

export default function Topics(): ReactNode {
  const { can } = useSession();
  const api = useApi();
  const query = useGet("/api/topics");
  const all = itemsOf(query.data);
  const found = useSearch(all, nameOf);
  const remove = (topic: string) =>
    openDialog(
      <ConfirmDialog
        title={`Delete ${topic}`}
        name={topic}
        verb="Delete topic"
        dryRun={async () => (
          <Changes before={await api.delete("/api/topics/{topic}", { path: { topic }, query: { dryRun: true } })} after={null} />
        )}
        onConfirm={async () => {
          await api.delete("/api/topics/{topic}", { path: { topic } });
          return `Deleted ${topic}.`;
        }}
      />,
    );
  const columns: Column<Topic>[] = [
    { title: "Name", value: nameOf, cell: (t) => <a href={links.topic(t.topicName)}>{t.topicName}</a> },
    { title: "Records", value: (t) => t.totalMessages, numeric: true, width: 140 },
    {
      title: "Actions",
      untitled: true,
      width: 48,
      cell: (t) => (
        <Actions
          of={t.topicName}
          actions={[{ label: "Delete", danger: true, shown: can("DropTopic", t.topicName), run: () => remove(t.topicName) }]}
        />
      ),
    },
  ];
  return (
    <Page
      title="Topics"
      actions={
        can("CreateTopic") && (
          <Button variant="filled" onClick={() => openDialog(<Create />)}>
            Create topic
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {() => (
          <>
            <Stale of={all} />
            <SearchBar noun="topic" shown={found.length} total={all.length} />
            <DataTable
              label="Topics"
              rows={found}
              columns={columns}
              rowKey={nameOf}
              sort="Name"
              sortParam="sort"
              empty={all.length > 0 ? <NoMatches /> : <Empty title="No topics" />}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Create(): ReactNode {
  const api = useApi();
  const form = useForm({ name: "", partitions: "" }, { partitions: /partition/i, name: /name|exists/i });
  const create = async (values: typeof form.values) => {
    await api.post("/api/topics", { body: { topicName: values.name, partitions: integerIn(values, "partitions") as number } });
    return `Created ${values.name}.`;
  };
  return (
    <FormDialog title="Create topic" verb="Create" form={form} onSubmit={create}>
      <TextInput data-autofocus label="Name" {...form.text("name")} />
      <TextInput label="Partitions" inputMode="numeric" {...form.text("partitions")} />
    </FormDialog>
  );
}
