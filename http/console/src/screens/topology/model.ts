import { Cable, Layers, type LucideIcon, Users, Workflow } from "lucide-react";
import { type Got, itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { count, unknown, words } from "../../ui/format";
import type { Tone } from "../../ui/Status";
import { statusOf } from "../consumers/groups";

export type Topology = Got<"/api/v1/topology">;
export type Node = NonNullable<Topology["nodes"]>[number];
export type Edge = NonNullable<Topology["edges"]>[number];

export interface Graph {
  nodes: readonly Node[];
  edges: readonly Edge[];
}

export function graphOf(topology: Topology | undefined): Graph {
  return { nodes: itemsOf(topology?.nodes), edges: itemsOf(topology?.edges) };
}

interface Kind {
  label: string;
  icon: LucideIcon;
  href: (node: Node) => string;
}

const topic: Kind = { label: "Topic", icon: Layers, href: ({ name }) => links.topic(name) };
const kinds: Record<string, Kind> = {
  processor: { label: "Processor", icon: Workflow, href: ({ name }) => links.processor(name) },
  connector: { label: "Connector", icon: Cable, href: ({ cluster = "", name }) => links.connector(cluster, name) },
  group: { label: "Group", icon: Users, href: ({ name }) => links.group(name) },
};

export const kindOf = (node: Node): Kind => kinds[node.kind] ?? topic;

export const kindText = (node: Node): string => kindOf(node).label + (node.cluster ? ` on ${node.cluster}` : "");

const tones: Record<string, Tone> = {
  RUNNING: "good",
  FAILED: "bad",
  TASK_FAILED: "bad",
  PENDING: "warn",
  UNASSIGNED: "warn",
  MISSING: "warn",
};

export function stateOf({ kind, state = "", stale }: Node): { label: string; tone: Tone } | undefined {
  const { label, tone } = kind === "group" ? statusOf({ status: state }) : { label: words(state), tone: tones[state] ?? "quiet" };
  if (stale) return { label: label ? `${label}, stale` : "Stale", tone: "quiet" };
  return label ? { label, tone } : undefined;
}

export function lagText({ lag, lagIsPartial }: Node | Edge): string {
  return lag === null ? unknown : `${lagIsPartial ? "≥ " : ""}${count(lag)}`;
}

/** The ids one step downstream of each node, or upstream. */
export function steps(edges: readonly Edge[], from: "from" | "to"): Map<string, string[]> {
  const next = new Map<string, string[]>();
  for (const edge of edges) {
    if (!next.has(edge[from])) next.set(edge[from], []);
    next.get(edge[from])?.push(from === "from" ? edge.to : edge.from);
  }
  return next;
}

function only({ nodes, edges }: Graph, ids: Set<string>): Graph {
  return { nodes: nodes.filter(({ id }) => ids.has(id)), edges: edges.filter(({ from, to }) => ids.has(from) && ids.has(to)) };
}

/** A node with all that feeds it, and all that it feeds. */
export function around(graph: Graph, id: string): Graph {
  const reach = (next: Map<string, string[]>) => {
    const found = new Set([id]);
    for (const at of found) next.get(at)?.forEach((step) => found.add(step));
    return [...found];
  };
  return only(graph, new Set([...reach(steps(graph.edges, "from")), ...reach(steps(graph.edges, "to"))]));
}

/** These nodes, and those next to them. */
export function withNeighbours(graph: Graph, nodes: readonly Node[]): Graph {
  const chosen = new Set(nodes.map(({ id }) => id));
  const touching = graph.edges.filter(({ from, to }) => chosen.has(from) || chosen.has(to));
  return only(graph, new Set([...chosen, ...touching.flatMap(({ from, to }) => [from, to])]));
}

export function connected(graph: Graph): Graph {
  const ends = graph.edges.flatMap(({ from, to }) => [from, to]);
  return only(graph, new Set([...ends, ...graph.nodes.filter(({ kind }) => kind !== "topic").map(({ id }) => id)]));
}
