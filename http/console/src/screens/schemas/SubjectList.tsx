import { Button } from "@mantine/core";
import { Braces } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { reasonOf } from "../../api/client";
import type { Int } from "../../api/json";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import { type Column, DataTable } from "../../ui/DataTable";
import { openDialog } from "../../ui/dialogs";
import { unknown, words } from "../../ui/format";
import { Page } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { Notice } from "../../ui/Status";
import { RegisterSchema } from "./RegisterSchema";
import { formatName, levelName, useDefaultLevel } from "./registry";
import { SetLevel } from "./SetLevel";

interface Row {
  name: string;
  format?: string;
  version?: Int | null;
  schemaId?: Int;
  compatibility?: string;
}

const nameOf = (row: Row) => row.name;

export function SubjectList(): ReactNode {
  const { can } = useSession();
  const config = useGet("/api/config");
  const configured = itemsOf(config.data?.["lenses.schema.registry.urls"]).length > 0;
  const level = useDefaultLevel(configured);
  const actions = configured && can("ManageSchemaRegistry") && (
    <>
      {level && <Button onClick={() => openDialog(<SetLevel current={level} />)}>Set default compatibility</Button>}
      <Button variant="filled" onClick={() => openDialog(<RegisterSchema />)}>
        Register subject
      </Button>
    </>
  );
  return (
    <Page title="Schemas" actions={actions}>
      <Loaded query={config}>
        {() =>
          configured ? (
            <List level={level} />
          ) : (
            <Empty title="No schema registry" icon={Braces}>
              To add one to this environment, set <span className="mono">schemaRegistry</span> in Loupe's configuration.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function List({ level }: { level: string | undefined }): ReactNode {
  const { can } = useSession();
  // The names come at once. The details take the registry two calls for each subject, and follow.
  const names = useGet("/api/proxy-sr/subjects");
  const details = useGet("/api/v1/datasets", { query: { connections: ["schema-registry"] } }, { enabled: can("ShowTopic") });
  const all = useMemo(() => {
    const known = new Map(itemsOf(details.data?.datasets).map((one) => [one?.name, one]));
    return ((names.data ?? []) as string[]).map((name): Row => known.get(name) ?? { name });
  }, [names.data, details.data]);
  const found = useSearch(all, nameOf);
  const columns: Column<Row>[] = [
    { title: "Subject", value: nameOf, cell: ({ name }) => <a href={links.subject(name)}>{name}</a> },
    { title: "Format", width: 140, value: ({ format }) => format && formatName(format) },
    {
      title: "Compatibility",
      width: 240,
      value: ({ format, compatibility }) => format && levelName(compatibility, level),
      cell: ({ format, compatibility }) =>
        compatibility ? words(compatibility) : <span className="dimmed">{format ? levelName(undefined, level) : unknown}</span>,
    },
    { title: "Newest version", width: 140, numeric: true, value: (row) => row.version },
    { title: "Schema id", width: 120, numeric: true, value: (row) => row.schemaId, cell: (row) => String(row.schemaId ?? unknown) },
  ];
  return (
    <Loaded query={names}>
      {() => (
        <>
          {details.error && !names.error && <Notice tone="warn">The subjects' details could not be read. {reasonOf(details.error)}</Notice>}
          <SearchBar noun="subject" shown={found.length} total={all.length} />
          <DataTable
            label="Subjects"
            rows={found}
            columns={columns}
            rowKey={nameOf}
            sort="Subject"
            sortParam="sort"
            empty={
              all.length > 0 ? (
                <NoMatches />
              ) : (
                <Empty title="No subjects" icon={Braces}>
                  One appears when a producer or a person registers a schema.
                </Empty>
              )
            }
          />
        </>
      )}
    </Loaded>
  );
}
