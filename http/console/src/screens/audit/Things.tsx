import { Anchor } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { asText, type Int, isObject, stringify } from "../../api/json";
import { useParam } from "../../app/location";
import { Code } from "../../ui/Code";
import { type Column, DataTable } from "../../ui/DataTable";
import { unknown } from "../../ui/format";
import { Section } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty } from "../../ui/states";
import { fieldOf } from "./events";
import { labelOf } from "./kinds";

type Thing = [name: string, value: unknown];

function summary(value: unknown): string {
  if (value == null) return unknown;
  if (!isObject(value)) return asText(value);
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${isObject(inner) ? `{${summary(inner)}}` : summary(inner)}`)
    .join(", ");
}

const nameOf = ([name]: Thing) => name;
const figure = (title: string): Column<Thing> => ({
  title,
  numeric: true,
  width: 120,
  value: ([, topic]) => fieldOf(topic, title.toLowerCase()) as Int,
});
const topicColumns: Column<Thing>[] = [
  figure("Partitions"),
  figure("Replication"),
  { title: "Overrides", value: ([, topic]) => summary(fieldOf(topic, "configs")) || "None" },
];

/** The things of one kind in a state. */
export function Things({ kind, value, children }: { kind: string; value: unknown; children: ReactNode }): ReactNode {
  const [chosen, choose] = useParam("thing");
  const all = useMemo(
    (): Thing[] => (!isObject(value) ? [] : kind === "cluster" || kind === "policy" ? [[labelOf(kind), value]] : Object.entries(value)),
    [kind, value],
  );
  const found = useSearch(all, nameOf);
  const open = all.find(([name]) => name === chosen);
  const toggle = ([name]: Thing) => choose(name === chosen ? "" : name);
  const columns: Column<Thing>[] = [
    {
      title: "Name",
      value: nameOf,
      cell: (thing) => (
        <Anchor component="button" aria-expanded={thing === open} onClick={() => toggle(thing)}>
          {thing[0]}
        </Anchor>
      ),
    },
    ...(kind === "topics" ? topicColumns : [{ title: "As it was", value: ([, thing]: Thing) => summary(thing) }]),
  ];
  return (
    <>
      <SearchBar noun="name" shown={found.length} total={all.length}>
        {children}
      </SearchBar>
      <DataTable
        label={labelOf(kind)}
        rows={found}
        columns={columns}
        rowKey={nameOf}
        sort="Name"
        sortParam="sort"
        onOpen={toggle}
        isChosen={(thing) => thing === open}
        empty={all.length > 0 ? <NoMatches /> : <Empty title="There were none" />}
      />
      {open && (
        <Section title={open[0]}>
          <Code label="As it was" maxHeight={220}>
            {stringify(open[1], 2)}
          </Code>
        </Section>
      )}
    </>
  );
}
