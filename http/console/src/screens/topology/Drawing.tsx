import { Crosshair } from "lucide-react";
import { type ReactNode, useId, useMemo, useState } from "react";
import { parse, stringify } from "../../api/json";
import { href } from "../../app/location";
import { count } from "../../ui/format";
import { box, lay, type Shape } from "./layout";
import { type Graph, kindOf, kindText, lagText, type Node } from "./model";
import { NodeState } from "./NodeTable";
import classes from "./topology.module.css";

function figureOf(node: Node): string {
  if (node.kind === "topic") return node.rate === null ? "" : `${count(node.rate)}/s`;
  return node.kind === "connector" && node.lag === null ? "" : `Lag ${lagText(node)}`;
}

function Box({ node }: { node: Node }): ReactNode {
  const { icon: Icon, href: pageOf } = kindOf(node);
  return (
    <>
      <div className={classes.line}>
        <Icon size={14} role="img" aria-label={kindText(node)} />
        <a className={classes.name} href={pageOf(node)} title={`${kindText(node)}: ${node.name}`}>
          {node.name}
        </a>
        <a className={classes.focus} href={href(["topology"], { focus: node.id })} aria-label={`Focus on ${node.name}`} title="Focus on it">
          <Crosshair size={14} aria-hidden />
        </a>
      </div>
      <div className={classes.line}>
        <span className={classes.kind}>{kindOf(node).label}</span>
        <NodeState of={node} />
        <span className={classes.figure} title={figureOf(node)}>
          {figureOf(node)}
        </span>
      </div>
    </>
  );
}

export default function Drawing({ graph: { nodes, edges }, focus }: { graph: Graph; focus: string }): ReactNode {
  // Figures change at every sweep, and the layout only with the shape.
  const shape = stringify([nodes.map(({ id }) => id), edges.map(({ from, to }) => [from, to])] satisfies Shape);
  const { width, height, corners, paths } = useMemo(() => lay(parse(shape) as Shape), [shape]);
  const [lit, setLit] = useState<string>();
  const arrow = useId();
  // Tab follows the flow.
  const placed = nodes.map((node, i) => ({ node, x: 0, y: 0, ...corners[i] })).sort((a, b) => a.x - b.x || a.y - b.y);
  return (
    <div className={classes.frame} role="group" aria-label="Graph">
      <div className={classes.canvas} style={{ width, height }}>
        <svg width={width} height={height} aria-hidden>
          <marker
            id={arrow}
            viewBox="0 0 8 8"
            refX={8}
            refY={4}
            markerWidth={8}
            markerHeight={8}
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0L8 4L0 8z" className={classes.arrow} />
          </marker>
          {edges.map(({ from, to, guessed }, i) => (
            <path
              key={i}
              d={paths[i]}
              className={classes.edge}
              markerEnd={`url(#${arrow})`}
              strokeDasharray={guessed ? "5 4" : undefined}
              data-lit={from === lit || to === lit || undefined}
            />
          ))}
        </svg>
        <ul>
          {placed.map(({ node, x, y }) => (
            <li
              key={node.id}
              className={classes.node}
              style={{ left: x, top: y, ...box }}
              data-kind={node.kind}
              aria-current={node.id === focus || undefined}
              onMouseEnter={() => setLit(node.id)}
              onMouseLeave={() => setLit(undefined)}
              onFocus={() => setLit(node.id)}
              onBlur={() => setLit(undefined)}
            >
              <Box node={node} />
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}
