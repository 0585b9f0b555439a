import { type ReactNode, useMemo } from "react";
import { href } from "../../app/location";
import { type Column, DataTable } from "../../ui/DataTable";
import { LinkList } from "../../ui/LinkList";
import { Status } from "../../ui/Status";
import { type Graph, kindOf, kindText, lagText, type Node, stateOf, steps } from "./model";

export function NodeState({ of }: { of: Node }): ReactNode {
  const state = stateOf(of);
  return state && <Status tone={state.tone}>{state.label}</Status>;
}

function columnsOf({ nodes, edges }: Graph): Column<Node>[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const neighbours = (next: Map<string, string[]>) => (of: Node) => {
    const found = (next.get(of.id) ?? []).flatMap((id) => byId.get(id) ?? []);
    return <LinkList of={found.map((node) => ({ label: node.name, href: kindOf(node).href(node) }))} />;
  };
  const focus = ({ id, name }: Node) => (
    <a href={href(["topology"], { focus: id })} aria-label={`Focus on ${name}`}>
      Focus
    </a>
  );
  return [
    { title: "Name", value: ({ name }) => name, cell: (node) => <a href={kindOf(node).href(node)}>{node.name}</a> },
    { title: "Kind", value: kindText, width: 150 },
    { title: "State", value: (node) => stateOf(node)?.label ?? "", cell: (node) => <NodeState of={node} />, width: 130 },
    { title: "Lag", value: ({ lag }) => lag, cell: (node) => node.kind !== "topic" && lagText(node), numeric: true, width: 110 },
    { title: "Fed by", cell: neighbours(steps(edges, "to")) },
    { title: "Feeds", cell: neighbours(steps(edges, "from")) },
    { title: "Focus", untitled: true, cell: focus, width: 70 },
  ];
}

/** The graph as text. A row names all its neighbours in the whole graph, even those that have no row. */
export function NodeTable({ rows, whole }: { rows: readonly Node[]; whole: Graph }): ReactNode {
  const columns = useMemo(() => columnsOf(whole), [whole]);
  return <DataTable label="Topology" rows={rows} columns={columns} rowKey={({ id }) => id} sort="Name" sortParam="sort" empty={null} />;
}
