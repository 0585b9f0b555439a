import { SegmentedControl, Text } from "@mantine/core";
import { lazy, type ReactNode, Suspense } from "react";
import { reasonOf } from "../../api/client";
import { itemsOf } from "../../api/types";
import { useParam } from "../../app/location";
import { count } from "../../ui/format";
import { Loading } from "../../ui/states";
import { Notice } from "../../ui/Status";
import type { Graph, Topology } from "./model";
import { NodeTable } from "./NodeTable";

// It brings the layout library.
const Drawing = lazy(() => import("./Drawing"));

/** More is not readable, and laying it out would stall the page. */
const most = { nodes: 200, edges: 400 };

const forms = [
  { value: "graph", label: "Graph" },
  { value: "table", label: "Table" },
];

export function FormSwitch(): ReactNode {
  const [form, setForm] = useParam("as", "graph");
  return <SegmentedControl aria-label="Show as" data={forms} value={form} onChange={setForm} />;
}

export function Problems({ of }: { of: Topology }): ReactNode {
  return itemsOf(of.problems).map(({ part, cluster, reason }) => (
    <Notice key={`${part} ${cluster}`} tone="warn">
      The {part}
      {cluster && ` of ${cluster}`} could not be read, and are left out. {reasonOf(reason)}
    </Notice>
  ));
}

/** A part of the whole graph, in the form that the FormSwitch says. */
export function GraphView({ part, whole, focus }: { part: Graph; whole: Graph; focus: string }): ReactNode {
  const [form] = useParam("as", "graph");
  const tooLarge = part.nodes.length > most.nodes || part.edges.length > most.edges;
  const vague = part.nodes.filter(({ incomplete }) => incomplete).map(({ name }) => name);
  const drawn = form !== "table" && !tooLarge;
  return (
    <>
      {tooLarge && form !== "table" && (
        <Notice tone="info">
          Up to {count(most.nodes)} nodes and {count(most.edges)} edges are drawn. Search, or focus on one, to see a graph.
        </Notice>
      )}
      {drawn ? (
        <Suspense fallback={<Loading />}>
          <Drawing graph={part} focus={focus} />
        </Suspense>
      ) : (
        <NodeTable rows={part.nodes} whole={whole} />
      )}
      {part.edges.some(({ guessed }) => guessed) && (
        <Text c="dimmed">Some topics only fit a pattern in a connector’s config.{drawn && " Their edges are dashed."}</Text>
      )}
      {vague.length > 0 && <Text c="dimmed">These connectors may use topics that their configs do not name: {vague.join(", ")}.</Text>}
    </>
  );
}
