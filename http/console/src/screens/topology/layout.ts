import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

export const box = { width: 224, height: 54 };

/** All that decides a layout: the nodes' ids, and each edge's ends. */
export type Shape = [nodes: string[], edges: [from: string, to: string][]];

export interface Layout {
  width: number;
  height: number;
  /** Each box's top left corner, in the shape's order. */
  corners: Point[];
  /** Each edge as an SVG path, in the shape's order. */
  paths: string[];
}

/** Joins the sides of two boxes, and runs level through the columns between them. */
function pathOf(from: Point, to: Point, points: Point[]): string {
  const half = (Math.sign(to.x - from.x) * box.width) / 2;
  const level = (at: Point) => (half < 0 ? at.y + 12 : at.y); // a way back keeps clear of the way there
  // After its start, dagre gives a point in each gap and in each column, by turns.
  const stops = [from, ...points.slice(1, -1).filter((_, i) => i % 2 === 1), to];
  const curves = stops.slice(1).map((stop, i) => {
    const last = stops[i] ?? from;
    const middle = (last.x + stop.x) / 2;
    return `C${middle} ${level(last)} ${middle} ${level(stop)} ${stop.x - half} ${level(stop)}${stop === to ? "" : `H${stop.x + half}`}`;
  });
  return `M${from.x + half} ${level(from)}${curves.join("")}`;
}

/** Puts the nodes in columns, so that records flow from left to right. */
export function lay([nodes, edges]: Shape): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", ranksep: 56, nodesep: 16, edgesep: 12, marginx: 16, marginy: 16 });
  for (const id of nodes) graph.setNode(id, { ...box });
  for (const [from, to] of edges) graph.setEdge(from, to, {});
  layout(graph);
  const centre = (id: string): Point => ({ x: graph.node(id).x ?? 0, y: graph.node(id).y ?? 0 });
  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    corners: nodes.map(centre).map(({ x, y }) => ({ x: x - box.width / 2, y: y - box.height / 2 })),
    paths: edges.map(([from, to]) => pathOf(centre(from), centre(to), graph.edge(from, to).points ?? [])),
  };
}
