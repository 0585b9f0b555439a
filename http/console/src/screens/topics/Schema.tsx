import { Button, SegmentedControl, SimpleGrid, Stack, Text } from "@mantine/core";
import { lazy, type ReactNode, Suspense } from "react";
import { reasonOf } from "../../api/client";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { href, navigate, useParam } from "../../app/location";
import { useSession } from "../../app/session";
import { Code, pretty } from "../../ui/Code";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { Section } from "../../ui/Page";
import { Loaded, Loading } from "../../ui/states";
import { Notice, Status } from "../../ui/Status";
import { DeclareFormats, type Formats, schemaText, Undeclare } from "./FormatDialogs";
import { canOn, type Topic } from "./types";

const SubjectVersions = lazy(async () => ({ default: (await import("../schemas/SubjectVersions")).SubjectVersions }));

type Field = NonNullable<Formats["valueFields"]>[number];

const pathOf = (field: Field) => field.path?.join(".") || "(a single value)";
const columns: Column<Field>[] = [
  { title: "Field", value: pathOf, cell: (field) => <span className="mono">{pathOf(field)}</span> },
  { title: "Type", value: (field) => field.type },
];

export function Schema({ topic }: { topic: Topic }): ReactNode {
  const { can } = useSession();
  const may = canOn(topic, can);
  return (
    <>
      {may("ViewTopicMetadata") ? (
        <TopicFormats topic={topic.topicName} declares={may("UpdateMetadata")} />
      ) : (
        <Text c="dimmed">You may not see the fields of this topic’s records.</Text>
      )}
      {can("ViewSchemaRegistry") && <Subjects topic={topic.topicName} />}
    </>
  );
}

function TopicFormats({ topic, declares }: { topic: string; declares: boolean }): ReactNode {
  const query = useGet("/api/metadata/topics/{topic}", { path: { topic }, query: { detect: true } });
  const now = query.data;
  const actions = declares && now && (
    <>
      {now.declared && <Button onClick={() => openDialog(<Undeclare formats={now} />)}>Remove declaration</Button>}
      <Button onClick={() => openDialog(<DeclareFormats formats={now} />)}>Declare formats</Button>
    </>
  );
  return (
    <Section title="Formats" actions={actions}>
      <Loaded query={query}>
        {(formats) => (
          <SimpleGrid cols={2}>
            <Side formats={formats} side="key" />
            <Side formats={formats} side="value" />
          </SimpleGrid>
        )}
      </Loaded>
    </Section>
  );
}

function Side({ formats, side }: { formats: Formats; side: "key" | "value" }): ReactNode {
  const label = side === "key" ? "Key" : "Value";
  const schema = schemaText(formats, side);
  return (
    <Stack gap={6} miw={0}>
      <div>
        {label}: <b>{formats[`${side}Type`]}</b>{" "}
        <Status tone={formats.declared ? "info" : "quiet"}>{formats.declared ? "Declared" : "Detected"}</Status>
      </div>
      <DataTable
        label={`${label} fields`}
        rows={itemsOf(formats[`${side}Fields`])}
        columns={columns}
        rowKey={(_, index) => String(index)}
        maxHeight={360}
        empty={
          <Text c="dimmed" p="xs">
            No fields are known.
          </Text>
        }
      />
      {formats.declared && schema && (
        <Code label={`${label} schema`} maxHeight={240}>
          {pretty(schema)}
        </Code>
      )}
    </Stack>
  );
}

/** The topic's subjects in the registry, one at a time. */
function Subjects({ topic }: { topic: string }): ReactNode {
  const hasRegistry = itemsOf(useGet("/api/config").data?.["lenses.schema.registry.urls"]).length > 0;
  const query = useGet("/api/proxy-sr/subjects", { query: { subjectPrefix: `${topic}-` } }, { enabled: hasRegistry });
  const [wanted] = useParam("subject");
  const known: unknown = query.data;
  const subjects = [`${topic}-value`, `${topic}-key`].filter((name) => Array.isArray(known) && known.includes(name));
  const subject = subjects.find((name) => name === wanted) ?? subjects[0];
  if (subject === undefined) return query.error && <Notice tone="warn">The registry could not be asked. {reasonOf(query.error)}</Notice>;
  const choose = (name: string) => navigate(href(["topics", topic, "schema"], { subject: name }), { replace: true });
  return (
    <Section
      title="In the registry"
      actions={
        <>
          {subjects.length > 1 && <SegmentedControl aria-label="Subject" data={subjects} value={subject} onChange={choose} />}
          <a href={links.subject(subject)}>Open {subject}</a>
        </>
      }
    >
      <Suspense fallback={<Loading />}>
        <SubjectVersions key={subject} subject={subject} />
      </Suspense>
    </Section>
  );
}
