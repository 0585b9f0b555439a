import { Group } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { useGet } from "../../api/queries";
import { Empty, Loaded } from "../../ui/states";
import { FormSwitch, GraphView, Problems } from "./GraphView";
import { around, graphOf } from "./model";

/** All that feeds one node, and all that it feeds. The caller needs ViewTopology. */
export function Surroundings({ of }: { of: string }): ReactNode {
  const query = useGet("/api/v1/topology");
  const whole = useMemo(() => graphOf(query.data), [query.data]);
  const part = useMemo(() => around(whole, of), [whole, of]);
  return (
    <Loaded query={query}>
      {(topology) => (
        <>
          <Problems of={topology} />
          <Group flex="none">
            <FormSwitch />
          </Group>
          {part.nodes.length > 0 ? <GraphView part={part} whole={whole} focus={of} /> : <Empty title="It is not in the graph" />}
        </>
      )}
    </Loaded>
  );
}
