import { Button, Switch } from "@mantine/core";
import { Network, X } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useGet } from "../../api/queries";
import { useParam } from "../../app/location";
import { Page } from "../../ui/Page";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";
import { FormSwitch, GraphView, Problems } from "./GraphView";
import { around, connected, graphOf, kindText, type Node, stateOf, withNeighbours } from "./model";

const textOf = (node: Node) => `${node.name} ${kindText(node)} ${stateOf(node)?.label ?? ""}`;

export default function Topology(): ReactNode {
  const query = useGet("/api/v1/topology");
  const [focus, setFocus] = useParam("focus");
  const [lone, setLone] = useParam("lone");
  const whole = useMemo(() => graphOf(query.data), [query.data]);
  const scope = useMemo(() => (focus ? around(whole, focus) : lone ? whole : connected(whole)), [whole, focus, lone]);
  const found = useSearch(scope.nodes, textOf);
  const part = useMemo(() => withNeighbours(scope, found), [scope, found]);
  const none = (
    <Empty title="Nothing is connected" icon={Network}>
      Topics appear here with the processors, connectors and consumer groups that use them.
    </Empty>
  );
  const empty = focus || scope.nodes.length > 0 ? <NoMatches /> : none;
  return (
    <Page title="Topology">
      <Loaded query={query}>
        {(topology) => (
          <>
            <Problems of={topology} />
            <SearchBar noun="node" shown={part.nodes.length} total={whole.nodes.length} actions={<FormSwitch />}>
              {focus ? (
                <Button maw={360} rightSection={<X size={14} role="img" aria-label="Clear" />} onClick={() => setFocus("")}>
                  Focus: {whole.nodes.find(({ id }) => id === focus)?.name ?? focus}
                </Button>
              ) : (
                <Switch label="Show unconnected topics" checked={lone !== ""} onChange={() => setLone(lone ? "" : "show")} />
              )}
            </SearchBar>
            {part.nodes.length > 0 ? <GraphView part={part} whole={whole} focus={focus} /> : empty}
          </>
        )}
      </Loaded>
    </Page>
  );
}
